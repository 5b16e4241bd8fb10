#include "kernels/pixels/occlusions.hpp"

#include "kernels/core/union_find.hpp"
#include "kernels/pixels/stance.hpp"
#include "roomcut/labels.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// These are strict, since the faces of two things on a crowded table often line up by chance.
constexpr float kMostTurnDeg = 10;
constexpr float kMostMisfitInNoises = 0.5F;
constexpr float kMostRadiiApart = 2.5F;
constexpr u32 kLeastHiddenCells = 3;

struct Place {
  using Word = u32;
  u32 column, row;
};

/// Whether two facets are near each other, and one plane fits them about as well as their own do.
ROOMCUT_KERNEL bool in_one_plane(const Facets& facets, u32 first, u32 second) {
  const Fit& a = facets.facet[first].fit;
  const Fit& b = facets.facet[second].fit;
  if (dot(a.normal, b.normal) < cos_deg(kMostTurnDeg)) return false;
  if (length(a.centre - b.centre) > kMostRadiiApart * (sqrtf(a.spread.trace()) + sqrtf(b.spread.trace())))
    return false;
  Moments sum = facets.moments[first];
  add_into(sum, facets.moments[second]);
  const Fit whole = sum.fit();
  const float slack_m = kMostMisfitInNoises * noise_m(whole.centre.z);
  const auto fits = [&](const Fit& own) {
    return own.squared_distance_from(whole.centre, whole.normal) <
           own.spread.along(own.normal) + squared(slack_m);
  };
  return fits(a) && fits(b);
}

/// Follows the image from one facet's middle cell to another's: whether all between is hidden or their own.
ROOMCUT_KERNEL bool hidden_between(const PixelCells& cells, const Facets& facets, View<u32> root, u32 first,
                                   u32 second, Vec3 from, Vec3 to) {
  const Fit& fit = facets.facet[first].fit;
  const CameraPlane plane = CameraPlane::through(fit.centre, fit.normal);
  const auto steps = static_cast<u32>(greatest(fabsf(to.x - from.x), fabsf(to.y - from.y))) + 1;
  u32 hidden = 0;
  for (u32 step = 0; step <= steps; ++step) {
    const Vec3i at =
        round_to_int(from + (to - from) * (static_cast<float>(step) / static_cast<float>(steps)));
    const u32 c = static_cast<u32>(at.y) * cells.grid.columns + static_cast<u32>(at.x);
    const u32 f = facets.of_cell[c];
    if (f == kNone || root[f] == root[first] || root[f] == root[second]) continue;
    const Vec3 p = cells.point[c];
    if (plane.height_of(p) <= 2 * noise_m(p.z)) return false;
    ++hidden;
  }
  return hidden >= kLeastHiddenCells;
}

}  // namespace

void join_across_occlusions(Device& device, const PixelCells& cells, const Facets& facets, View<u8> structure,
                            Span<u32> root) {
  Arena scratch(device);
  const u32 columns = cells.grid.columns;
  const auto places = scratch.filled<Place>(root.size());
  device.sum_by(cells.grid.count(), places, [=] ROOMCUT_KERNEL(u32 c, Adder<Place> add) {
    if (facets.of_cell[c] != kNone) add(facets.of_cell[c], {c % columns, c / columns});
  });
  const UnionFind sets{make_indices(scratch, root.count())};
  device.for_each_group(facets.large_count(), [=] ROOMCUT_KERNEL(Group & group, u32 i) {
    const auto middle = [&](u32 f) {
      return Triple<u32>{places[f].column, places[f].row, 0}.as<float>() *
             (1 / static_cast<float>(facets.facet[f].cells));
    };
    const u32 a = facets.large[i];
    group.for_each(structure[root[a]] == kOther ? i : 0, [&](u32 j) {
      const u32 b = facets.large[j];
      if (root[a] == root[b] || structure[root[b]] != kOther || !in_one_plane(facets, a, b)) return;
      if (hidden_between(cells, facets, root, a, b, middle(a), middle(b))) sets.join(root[a], root[b]);
    });
  });
  device.for_each(facets.count(), [=] ROOMCUT_KERNEL(u32 f) { root.set(f, sets.find(root[f])); });
}

}  // namespace roomcut::ROOMCUT_TARGET
