#include "host/view/picture.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "host/view/canvas.hpp"
#include "host/view/cutaway.hpp"
#include "host/view/scene.hpp"
#include "kernels/core/device.hpp"

namespace roomcut {
namespace view {
namespace {

constexpr int kWidthPx = 1600;
constexpr int kHeightPx = 1200;
constexpr float kFilledShare = 0.92F;  // of a tile's width or height
constexpr float kRadiusMarginPx = 1;   // closes the gaps between pixels
constexpr float kMinExtentM = 0.01F;   // for a single point

constexpr std::size_t kPieceDots = 1024;
static_assert(kWidthPx % kTilePx == 0 && kHeightPx % kTilePx == 0);

/// An orthographic view, in metres.
class Camera {
 public:
  explicit Camera(float azimuth)
      : eye_x_(std::cos(azimuth)), eye_y_(std::sin(azimuth)), sector_(sector_bit(azimuth)) {}

  /// Calls `visit(dot, x, y, depth)` for those that show.
  template <class Visit>
  void look_at(std::span<const Dot> dots, const Bounds& bulk, const Visit& visit) const {
    const float rise = std::sin(kElevation), run = std::cos(kElevation);
    for (const Dot& dot : dots) {
      if (!shows(dot, sector_) || !bulk.holds(dot.place)) continue;
      const auto [x, y, z] = dot.place;
      const float near = x * eye_x_ + y * eye_y_;
      visit(dot, y * eye_x_ - x * eye_y_, near * rise - z * run, -near * run - z * rise);
    }
  }

 private:
  float eye_x_, eye_y_;
  std::uint16_t sector_;
};

/// What a camera sees of some dots of a storey.
struct Sight {
  Interval x, y;
  std::size_t splats = 0;
};

/// A storey that has something to show.
struct Shot {
  const Level& level;
  Interval x, y;
  std::vector<std::size_t> starts;  ///< among its splats, of each piece of its dots; then their number

  std::span<const Dot> piece(std::size_t i) const {
    return std::span(level.dots)
        .subspan(i * kPieceDots, std::min(kPieceDots, level.dots.size() - i * kPieceDots));
  }
};

Shot shoot(const Level& level, const Camera& camera, Device& device) {
  Shot shot{level, {}, {}, {0}};
  std::vector<Sight> sights((level.dots.size() + kPieceDots - 1) / kPieceDots);
  device.for_each_group(static_cast<u32>(sights.size()), [&](on_cpu::Group& /*group*/, u32 i) {
    Sight sight;
    camera.look_at(shot.piece(i), level.bulk, [&](const Dot& /*dot*/, float x, float y, float /*depth*/) {
      sight.x.add(x);
      sight.y.add(y);
      ++sight.splats;
    });
    sights[i] = sight;
  });
  for (const Sight& sight : sights) {
    shot.x.add(sight.x);
    shot.y.add(sight.y);
    shot.starts.push_back(shot.starts.back() + sight.splats);
  }
  return shot;
}

struct Tiling {
  std::size_t columns = 1;
  std::size_t rows = 1;
  float pixels_per_metre = 0;
};

/// The grid that shows all the shots largest, at one scale.
Tiling find_tiling(const std::vector<Shot>& shots) {
  float width = kMinExtentM, height = kMinExtentM;
  for (const Shot& shot : shots) {
    width = std::max(width, shot.x.length());
    height = std::max(height, shot.y.length());
  }
  Tiling best;
  for (std::size_t columns = 1; columns <= shots.size(); ++columns) {
    const std::size_t rows = (shots.size() + columns - 1) / columns;
    const float scale = kFilledShare * std::min(kWidthPx / (columns * width), kHeightPx / (rows * height));
    if (scale > best.pixels_per_metre) best = {columns, rows, scale};
  }
  return best;
}

/// The splats in pixels. Storeys run from the bottom left, so that none lies over a higher one.
std::span<const Splat> lay_out(const Scene& scene, on_cpu::Arena& arena) {
  Device& device = arena.device();
  const Camera camera(scene.azimuth);
  std::vector<Shot> shots;
  std::size_t count = 0;
  for (const Level& level : scene.levels) {
    Shot shot = shoot(level, camera, device);
    count += shot.starts.back();
    if (shot.starts.back() != 0) shots.push_back(std::move(shot));
  }
  const Tiling tiling = find_tiling(shots);
  const float scale = tiling.pixels_per_metre;
  const std::span splats(arena.make<Splat>(count).data(), count);
  Splat* first = splats.data();
  for (std::size_t s = 0; s < shots.size(); first += shots[s++].starts.back()) {
    const Shot& shot = shots[s];
    const std::size_t row = s / tiling.columns;
    const float left = (s % tiling.columns + 0.5F) * kWidthPx / tiling.columns - shot.x.middle() * scale;
    const float top = kHeightPx - (row + 0.5F) * kHeightPx / tiling.rows - shot.y.middle() * scale;
    device.for_each_group(static_cast<u32>(shot.starts.size() - 1), [&](on_cpu::Group& /*group*/, u32 i) {
      Splat* out = first + shot.starts[i];
      const Dot* last = nullptr;
      Color color{};
      camera.look_at(shot.piece(i), shot.level.bulk, [&](const Dot& dot, float x, float y, float depth) {
        if (last == nullptr || dot.part != last->part || dot.object != last->object)
          color = color_of(dot, Scheme::kObjectAndParts);
        last = &dot;
        *out++ = {x * scale + left, y * scale + top, depth * scale,
                  least(dot.radius_m * scale + kRadiusMarginPx, kMaxRadiusPx), color};
      });
    });
  }
  return splats;
}

}  // namespace
}  // namespace view

std::string render_png(const CloudView& cloud, const Labels& labels, const Geometry& geometry,
                       unsigned threads) {
  view::Device device(threads);
  on_cpu::Arena arena(device);
  const auto splats = view::lay_out(view::make_scene(cloud, labels, geometry, device), arena);
  return images::encode_png(view::paint(splats, view::kWidthPx, view::kHeightPx, device));
}

}  // namespace roomcut
