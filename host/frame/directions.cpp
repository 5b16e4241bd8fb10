#include "host/frame/directions.hpp"

#include "roomcut/buffer.hpp"

namespace roomcut {
namespace {

// A hand-held scan's walls bend by about this much. The narrower cone then leaves out rounded creases.
constexpr float kWideDeg = 8.F;
constexpr float kNarrowDeg = 3.F;
constexpr std::size_t kLeastNormals = 20;
constexpr std::size_t kGuesses = 48;
constexpr std::size_t kVoters = 500;

Vec3 mean_near(std::span<const Vec3> normals, Vec3 direction, float degrees) {
  const float least_cosine = cos_deg(degrees);
  Vec3 sum = direction;
  for (const Vec3 normal : normals) {
    if (fabsf(dot(normal, direction)) > least_cosine) sum = sum + facing(normal, direction);
  }
  return unit(sum);
}

}  // namespace

std::optional<Vec3> commonest_normal(std::span<const Surfel> surfels, Vec3 across) {
  Buffer<Vec3> normals;
  normals.reserve(surfels.size());
  for (const Surfel& surfel : surfels) {
    const float along = dot(surfel.normal, across);
    if (surfel.flat() && fabsf(along) < sin_deg(kWideDeg))
      normals.push_back(unit(surfel.normal - across * along));
  }
  if (normals.size() < kLeastNormals) return std::nullopt;

  Vec3 best{};
  int most_votes = -1;
  for (std::size_t guess = 0; guess < normals.size(); guess += normals.size() / kGuesses + 1) {
    int votes = 0;
    for (std::size_t voter = 0; voter < normals.size(); voter += normals.size() / kVoters + 1)
      votes += fabsf(dot(normals[guess], normals[voter])) > cos_deg(kWideDeg) ? 1 : 0;
    if (votes <= most_votes) continue;
    most_votes = votes;
    best = normals[guess];
  }
  for (const float degrees : {kWideDeg, kWideDeg, kNarrowDeg, kNarrowDeg})
    best = mean_near(normals, best, degrees);
  return best;
}

std::optional<std::array<Vec3, 3>> main_directions(std::span<const Surfel> surfels) {
  const auto first = commonest_normal(surfels);
  if (!first) return std::nullopt;
  const Vec3 second = commonest_normal(surfels, *first).value_or(across(*first));
  return std::array{*first, second, cross(*first, second)};
}

}  // namespace roomcut
