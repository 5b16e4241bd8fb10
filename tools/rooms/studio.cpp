#include "tools/rooms/studio.hpp"

#include <algorithm>
#include <array>

#include "tools/rooms/interior.hpp"
#include "tools/rooms/noise.hpp"
#include "tools/rooms/stretch.hpp"

namespace roomcut::rooms {
namespace {

constexpr double kFarM = 60;
constexpr double kLiftM = 1e-3;       // off a surface, for rays that leave it
constexpr double kOcclusionM = 0.9;   // what is nearer than this keeps the ambient light off
constexpr std::size_t kMaxLamps = 5;  // the nearest to what the camera sees
// Shadows, occlusion and reflections are probed at every second pixel. Each probe of a square of 4x4 sends
// its rays another way, so that a mean over any such square is free of noise.
constexpr int kProbeStepPx = 2, kPatternSide = 4, kTurns = kPatternSide * kPatternSide;

Vector unit(Vector v) { return v * (1 / length(v)); }
Vector linear(Vector rgb) {
  return Vector{rgb.x * rgb.x, rgb.y * rgb.y, rgb.z * rgb.z} * (1.0 / (255 * 255));
}

/// Directions spread evenly over the sphere.
Vector scatter(unsigned turn) {
  static const auto directions = [] {
    std::array<Vector, kTurns> all;
    for (int i = 0; i < kTurns; ++i) {
      const double z = (2 * i + 1.0) / kTurns - 1;
      all[i] = Turn::of(i * std::numbers::phi).apply({std::sqrt(1 - z * z), 0, z});
    }
    return all;
  }();
  return directions[turn % kTurns];
}

}  // namespace

struct Studio::Surface {
  const Shape* shape = nullptr;
  const Finish* finish = nullptr;
  SurfacePoint point;
  Vector ray;  ///< of length 1
  Vector albedo;
};

struct Studio::Probe {
  const Shape* shape = nullptr;
  Vector normal;
  double unshadowed = 1;
  double openness = 1;
  Vector mirrored;
};

Studio::Studio(std::uint64_t seed) : scene_(lay_out_interior(random_bits(seed, 0))), tree_(scene_.shapes) {
  for (const Shape& shape : scene_.shapes) {
    const Object& object = scene_.objects[shape.object];
    const Finish& finish = finishes_.emplace_back(choose_finish(object, shape.paint, random_bits(seed, 1)));
    if (finish.glow < 1) continue;
    const Vector out = object.kind == "window" ? shape.pose.turn.apply({0, 0.5, 0.3}) : Vector{0, 0, -0.45};
    lamps_.push_back(shape.pose.origin + out);
  }
  place_camera(random_bits(seed, 2));
  const Vector ahead = start_.eye + Turn::of(start_.heading_deg / 360).apply({3, 0, 0});
  std::ranges::stable_sort(lamps_, {}, [&](Vector lamp) { return length(lamp - ahead); });
  Random random(random_bits(seed, 3));
  lamps_.resize(std::min<std::size_t>(lamps_.size(), random.integer(1, kMaxLamps)));
  lamp_radius_m_ = random.between(0.03, 0.5);
  ambient_ = random.chance(0.15) ? random.between(0.03, 0.12) : random.between(0.12, 0.7);
  brightness_ = random.between(0.14, 0.42);
  sun_ = {random.within(1.2), random.within(1.2), random.chance(0.15) ? random.between(0.5, 3) : 0};
}

void Studio::place_camera(std::uint64_t key) {
  constexpr int kTries = 50;
  constexpr double kClearM = 0.25;
  Random random(key);
  const Vector reach = scene_.size_m * 0.5 - Vector{kClearM, kClearM, 0};
  focal_widths_ = random.between(0.45, 1.05);
  turning_deg_s_ = random.within(20);
  std::vector<const Shape*> tops;
  for (const Shape& shape : scene_.shapes) {
    if (is_table_top(shape)) tops.push_back(&shape);
  }
  const double aim = random.between(0, 1);
  for (int i = 0; i < kTries; ++i) {
    const double height_m = random.chance(0.45) ? random.between(0.1, 0.7) : random.between(0.7, 1.9);
    start_.eye = {random.within(reach.x), random.within(reach.y), height_m};
    start_.heading_deg =
        random.chance(0.75) ? (start_.eye.x > 0 ? 180 : 0) + random.within(28) : random.between(0, 360);
    start_.pitch_deg = random.within(11) - 5 * height_m;
    start_.roll_deg = random.within(3);
    double speed_m_s = random.between(0, 1);
    if (aim < 0.17) {
      start_.pitch_deg = -random.between(20, random.chance(0.5) ? 55 : 88);
      start_.eye.z = std::max(height_m, 0.25);
    } else if (aim < 0.22) {
      start_.pitch_deg = random.between(20, 85);
    } else if (aim < 0.28) {  // close before a wall
      start_.eye.y = reach.y - random.between(0, 0.9);
      start_.eye.z = random.between(0.5, 1.8);
      start_.heading_deg = 90 + random.within(45);
      speed_m_s = 0;
    } else if (aim < 0.43 && !tops.empty()) {
      const Shape& top = *tops[random.integer(0, static_cast<int>(tops.size()) - 1)];
      const double away_m = random.between(0.3, 1), pitch_deg = random.between(15, 45);
      const Turn pitch = Turn::of(pitch_deg / 360);
      start_.heading_deg = random.between(0, 360);
      start_.eye = top.pose.origin + Vector{0, 0, top.half_m.z + 0.1} +
                   Turn::of(start_.heading_deg / 360).apply({-pitch.cos, 0, pitch.sin}) * away_m;
      start_.pitch_deg = random.between(-8, 14) - pitch_deg;
      speed_m_s = 0;
    }
    velocity_m_s_ = Turn::of(start_.heading_deg / 360).apply({speed_m_s, 0, 0});
    const auto in_the_way = [&](const Shape& shape) {
      return !stretch_inside(shape, shape.pose.to_local(start_.eye), shape.pose.turn.undo(velocity_m_s_),
                             std::min(kClearM, start_.eye.z / 2))
                  .empty();
    };
    if (std::abs(start_.eye.x) <= reach.x && std::abs(start_.eye.y) <= reach.y &&
        std::ranges::none_of(scene_.shapes, in_the_way))
      return;
  }
}

Viewpoint Studio::viewpoint(double time_s) const {
  const auto swing = [&](double period_s) { return Turn::of(time_s / period_s).sin; };
  return {.eye = start_.eye + velocity_m_s_ * time_s,
          .heading_deg = start_.heading_deg + turning_deg_s_ * time_s,
          .pitch_deg = start_.pitch_deg + 0.6 * swing(0.7),
          .roll_deg = start_.roll_deg + 0.5 * swing(1.1)};
}

Studio::Surface Studio::look(Vector from, Vector ray, double pixel_rad) const {
  const ShapeTree::Hit hit = tree_.first_hit(from, ray * kFarM);
  if (hit.shape == nullptr) return {};
  const double distance_m = hit.along * kFarM;
  const Vector position = from + ray * distance_m;
  const SurfacePoint point{position, normal_at(*hit.shape, position)};
  const Finish& finish = finishes_[hit.shape - scene_.shapes.data()];
  const double blur_m = distance_m * pixel_rad / std::sqrt(std::abs(dot(ray, point.normal)) + 0.01);
  return {hit.shape, &finish, point, ray, linear(finish.colour_at(*hit.shape, point, blur_m))};
}

double Studio::lamplight(const SurfacePoint& point, Vector lamp) const {
  constexpr double kReachM2 = 7;
  const Vector to = lamp - point.position;
  const double squared = dot(to, to);
  return std::max(dot(to, point.normal), 0.0) / std::sqrt(squared) * kReachM2 / (kReachM2 + squared) /
         std::sqrt(static_cast<double>(lamps_.size()));
}

Vector Studio::radiance(const Surface& surface, double unshadowed, double openness) const {
  if (surface.shape == nullptr) return {};
  if (surface.finish->glow > 0) return surface.albedo * surface.finish->glow;
  const auto& [position, normal] = surface.point;
  double direct = 0;
  for (const Vector& lamp : lamps_) direct += lamplight(surface.point, lamp);
  if (sun_.z > 0 && position.z < 1.2) {
    // Patches, as through a row of windows.
    const Vector on_floor = position + Vector{sun_.x, sun_.y, 0} * position.z;
    const double along = (on_floor.x + on_floor.y * sun_.x) / 2.3;
    if (along - std::floor(along) < 0.45 && std::abs(on_floor.y - sun_.y) < 0.9)
      direct += sun_.z * std::max(dot(normal, unit({-sun_.x, -sun_.y, 1})), 0.0);
  }
  const double ambient = ambient_ * (1 + 0.15 * normal.x + 0.08 * normal.y) * (0.2 + 0.8 * openness);
  return surface.albedo * (ambient + direct * unshadowed);
}

Studio::Probe Studio::probe(const Surface& surface, unsigned turn) const {
  if (surface.shape == nullptr) return {};
  const Vector normal = surface.point.normal, from = surface.point.position + normal * kLiftM;
  Probe probe{.shape = surface.shape, .normal = normal, .mirrored = {}};
  const ShapeTree::Hit near = tree_.first_hit(from, unit(normal * 1.01 + scatter(turn)) * kOcclusionM);
  probe.openness = near.along;

  // Each lamp gets a share of the turns in proportion to its light.
  double light = 0;
  for (const Vector& lamp : lamps_) light += lamplight(surface.point, lamp);
  light *= (turn * 7 % kTurns + 0.5) / kTurns;
  for (const Vector& lamp : lamps_) {
    light -= lamplight(surface.point, lamp);
    if (light >= 0) continue;
    const Vector shift = scatter(turn) * lamp_radius_m_;
    probe.unshadowed =
        tree_.first_hit(from, lamp + Vector{shift.x, shift.y, shift.z / 2} - from).shape == nullptr;
    break;
  }

  if (surface.finish->gloss > 0) {
    constexpr double kMirroredPixelRad = 0.02;
    const Vector ray = surface.ray - normal * (2 * dot(surface.ray, normal));
    // A rough surface draws reflections out along its normal, far more than across.
    constexpr double kRipplesPerM = 5;
    const double wave = smooth_noise(surface.finish->key, from.x * kRipplesPerM, from.y * kRipplesPerM);
    const Vector shift =
        scatter(turn) * surface.finish->roughness + Vector{1, 1, 1} * (surface.finish->ripple * wave);
    const Vector scattered = ray + shift * 0.3 + normal * (shift.z * std::min(1.0, 8 * dot(ray, normal)));
    probe.mirrored = radiance(look(from, unit(scattered), kMirroredPixelRad), 1, 0.85);
  }
  return probe;
}

Photograph Studio::photograph(std::uint32_t width, std::uint32_t height, double time_s) const {
  if (width == 0 || height == 0) return {};
  const Viewpoint view = viewpoint(time_s);
  const auto turn = view.pose().rotation;
  const double focal_px = focal_length_px(width);
  const int columns = static_cast<int>(width + 1) / kProbeStepPx,
            rows = static_cast<int>(height + 1) / kProbeStepPx;
  std::vector<Surface> surfaces;
  std::vector<Probe> probes;
  surfaces.reserve(std::size_t{width} * height);
  for (std::uint32_t row = 0; row < height; ++row) {
    for (std::uint32_t column = 0; column < width; ++column) {
      const Vector ray = unit({column - (width - 1) / 2.0, row - (height - 1) / 2.0, focal_px});
      const auto axis = [&](int i) { return dot({turn[i], turn[i + 1], turn[i + 2]}, ray); };
      surfaces.push_back(look(view.eye, {axis(0), axis(3), axis(6)}, 1 / focal_px));
      if (row % kProbeStepPx == 0 && column % kProbeStepPx == 0) {
        const unsigned place =
            row / kProbeStepPx % kPatternSide * kPatternSide + column / kProbeStepPx % kPatternSide;
        probes.push_back(probe(surfaces.back(), place * 5 % kTurns));
      }
    }
  }

  Photograph photo{.rgb = {}, .floor = std::vector<std::uint8_t>(surfaces.size())};
  std::vector<Vector> radiances(surfaces.size());
  double exposed = 0;
  for (std::size_t i = 0; i < surfaces.size(); ++i) {
    const Surface& surface = surfaces[i];
    if (surface.shape == nullptr) continue;
    const int left = static_cast<int>(i % width + 1) / kProbeStepPx - kPatternSide / 2;
    const int top = static_cast<int>(i / width + 1) / kProbeStepPx - kPatternSide / 2;
    double count = 1e-3;
    Probe sum{.normal = {}, .unshadowed = count, .openness = count, .mirrored = {}};
    for (int row = std::max(top, 0); row < std::min(top + kPatternSide, rows); ++row) {
      for (int column = std::max(left, 0); column < std::min(left + kPatternSide, columns); ++column) {
        const Probe& near = probes[row * columns + column];
        if (near.shape != surface.shape || dot(near.normal, surface.point.normal) < 0.7) continue;
        sum.unshadowed += near.unshadowed;
        sum.openness += near.openness;
        sum.mirrored = sum.mirrored + near.mirrored;
        ++count;
      }
    }
    // Schlick's approximation of Fresnel's law.
    const double grazing = 1 + dot(surface.ray, surface.point.normal), squared = grazing * grazing;
    const double mirror = std::min(0.8, surface.finish->gloss * (0.06 + 0.8 * squared * squared * grazing));
    radiances[i] = radiance(surface, sum.unshadowed / count, sum.openness / count) * (1 - mirror) +
                   sum.mirrored * (mirror / count);
    exposed += std::min(radiances[i].y, 1.0);
    photo.floor[i] = scene_.objects[surface.shape->object].structure == kFloor ? 255 : 0;
  }

  const double gain = brightness_ * static_cast<double>(surfaces.size()) / (exposed + 1e-9);
  for (const Vector& light : radiances) {
    for (const double level : {light.x * gain, light.y * gain, light.z * gain})
      photo.rgb.push_back(
          static_cast<std::uint8_t>(255 * std::sqrt(std::min(1.25 * level / (1 + 0.45 * level), 1.0))));
  }
  return photo;
}

}  // namespace roomcut::rooms
