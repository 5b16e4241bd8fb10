// A tile is drawn in the cache, in blocks of pixels that the compiler makes vectors of.
#include "host/view/canvas.hpp"

#include "kernels/core/device.hpp"

#include <algorithm>
#include <cmath>

namespace roomcut::view {
namespace {

// Not infinite, so that sums of depths stay numbers.
constexpr float kFar = 1e30F;
// In radii. Overlapping splats of one slanted surface differ by up to this much in depth.
constexpr float kSurfaceThickness = 3;
constexpr int kBlockPx = 4;
constexpr int kLanes = kBlockPx * kBlockPx;
constexpr int kTileBlocks = kTilePx / kBlockPx;
// As far as shading looks from a pixel.
constexpr int kMarginPx = 18;
static_assert(kMaxRadiusPx + 2 <= kMarginPx);

using Lanes = std::array<float, kLanes>;
constexpr Lanes kLaneX{0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
constexpr Lanes kLaneY{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};

/// Weighted sums of the nearest surface's splats.
struct alignas(64) Block {
  Lanes weight, depth, radius;
  std::array<Lanes, 3> color;
};

/// Calls `visit(block, lane, inside)` around a splat that is placed from a tile's corner. `inside` falls from
/// 1 at its middle to 0 at its rim.
template <class Visit>
void cover(const Splat& splat, const Visit& visit) {
  const auto block_at = [](int px) { return std::clamp(px, 0, kTilePx - 1) / kBlockPx; };
  const int left = block_at(floor_to_int(splat.x - splat.radius) + 1);
  const int right = block_at(floor_to_int(splat.x + splat.radius));
  const int bottom = block_at(floor_to_int(splat.y + splat.radius));
  const float falloff = 1 / squared(splat.radius);
  for (int row = block_at(floor_to_int(splat.y - splat.radius) + 1); row <= bottom; ++row) {
    for (int column = left; column <= right; ++column) {
      const float x = kBlockPx * column - splat.x, y = kBlockPx * row - splat.y;
#pragma omp simd
      for (int lane = 0; lane < kLanes; ++lane)
        visit(row * kTileBlocks + column, lane,
              1 - (squared(x + kLaneX[lane]) + squared(y + kLaneY[lane])) * falloff);
    }
  }
}

class Canvas {
 public:
  Canvas(images::Image& image, on_cpu::Arena& arena)
      : width_(image.width),
        height_(image.height),
        pitch_(width_ + 2 * kMarginPx),
        rgb_(image.as<u8>().data()),
        depths_(arena.make<float>(static_cast<std::size_t>(pitch_) * (height_ + 2 * kMarginPx)).data()),
        radii_(arena.make<float>(image.pixels()).data()) {}

  /// Leaves the tile's colours unlit.
  void draw(std::span<const Splat> splats, std::span<const u32> own, int left, int top) {
    if (own.empty()) return clear(left, top);
    alignas(64) std::array<Lanes, kTileBlocks * kTileBlocks> nearest;
    std::array<Block, nearest.size()> blocks{};
    for (Lanes& lanes : nearest) lanes.fill(kFar);
    const auto from_corner = [&](u32 i) {
      Splat splat = splats[i];
      splat.x -= left;
      splat.y -= top;
      return splat;
    };
    for (const u32 i : own) {
      const Splat splat = from_corner(i);
      cover(splat, [&, depth = splat.depth](int block, int lane, float inside) {
        nearest[block][lane] = least(nearest[block][lane], inside > 0 ? depth : kFar);
      });
    }
    for (const u32 i : own) {
      const Splat splat = from_corner(i);
      cover(splat, [&, splat](int block, int lane, float inside) {
        const bool shows = splat.depth - kSurfaceThickness * splat.radius <= nearest[block][lane];
        const float weight = squared(greatest(shows ? inside : 0.0F, 0.0F));
        Block& sums = blocks[block];
        sums.weight[lane] += weight;
        sums.depth[lane] += weight * splat.depth;
        sums.radius[lane] += weight * splat.radius;
        for (std::size_t k = 0; k < 3; ++k) sums.color[k][lane] += weight * splat.color[k];
      });
    }
    for (std::size_t b = 0; b < blocks.size(); ++b)
      keep(blocks[b], left + b % kTileBlocks * kBlockPx, top + b / kTileBlocks * kBlockPx);
  }

  /// Repeats the outermost depths. Needs every tile drawn.
  void fill_margins() {
    for (int y = -kMarginPx; y < height_ + kMarginPx; ++y) {
      const float* const from = depth_row(std::clamp(y, 0, height_ - 1));
      float* const row = depth_row(y);
      if (row != from) std::copy_n(from, width_, row);
      std::fill(row - kMarginPx, row, from[0]);
      std::fill_n(row + width_, kMarginPx, from[width_ - 1]);
    }
  }

  /// Lights a row of a tile. Needs the margins.
  void shade(int left, int y) {
    const float* const depths = depth_row(y) + left;
    if (std::count(depths, depths + kTilePx, kFar) == kTilePx) return;
    const float* const radii = &radii_[y * width_ + left];
    Row gains = sunlight(depths, radii);
    darken_hollows(depths, radii, gains);
    std::array<float, 3 * kTilePx> channel_gains;
    for (int x = 0; x < kTilePx; ++x) {
      const float gain = depths[x] == kFar ? 1 : gains[x];
      for (int k = 0; k < 3; ++k) channel_gains[3 * x + k] = gain;
    }
    u8* const rgb = rgb_ + 3 * (y * width_ + left);
    for (int i = 0; i < 3 * kTilePx; ++i) rgb[i] = static_cast<int>(least(channel_gains[i] * rgb[i], 255.0F));
  }

 private:
  using Row = std::array<float, kTilePx>;

  float* depth_row(int y) { return &depths_[(y + kMarginPx) * pitch_ + kMarginPx]; }

  /// Its radii are never read.
  void clear(int left, int top) {
    for (int y = top; y < top + kTilePx; ++y) {
      std::fill_n(depth_row(y) + left, kTilePx, kFar);
      std::fill_n(rgb_ + 3 * (y * width_ + left), 3 * kTilePx, 255);
    }
  }

  /// Stores the means. Where no splat fell it is white.
  void keep(const Block& sums, int left, int top) {
    Lanes depths, radii;
    std::array<u8, 3 * kLanes> rgb;
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) {
      const bool drawn = sums.weight[lane] > 0;
      const float share = 1 / (drawn ? sums.weight[lane] : 1);
      const float depth = sums.depth[lane] * share;
      depths[lane] = drawn ? depth : kFar;
      radii[lane] = sums.radius[lane] * share;
      for (int k = 0; k < 3; ++k)
        rgb[3 * lane + k] = static_cast<int>(sums.color[k][lane] * share * 255 + (drawn ? 0.5F : 255));
    }
    for (int y = 0; y < kBlockPx; ++y) {
      const int first = (top + y) * width_ + left;
      std::memcpy(depth_row(top + y) + left, &depths[kBlockPx * y], kBlockPx * sizeof(float));
      std::memcpy(&radii_[first], &radii[kBlockPx * y], kBlockPx * sizeof(float));
      std::memcpy(rgb_ + 3 * first, &rgb[3 * kBlockPx * y], 3 * kBlockPx);
    }
  }

  /// The depth's gradient, from those of its two sides that are the same surface.
  static float slope(float before, float after) {
    constexpr float kSteepest = 3;
    const float first = std::abs(before) > kSteepest ? 0.0F : 1.0F;
    const float second = std::abs(after) > kSteepest ? 0.0F : 1.0F;
    // This stands in where both sides are steep; on a ridge they cancel.
    const float edge_on = std::copysign(kSteepest / 2, before) + std::copysign(kSteepest / 2, after);
    const float mean = (first * before + second * after) * (1 - first * second / 2);
    return first + second > 0 ? mean : edge_on;
  }

  /// Diffuse light from above the camera's left, which tells tops, fronts and sides apart.
  Row sunlight(const float* depths, const float* radii) const {
    constexpr float kSunX = -0.35F, kSunY = -0.5F, kSunNear = 0.79F;
    constexpr float kAmbient = 0.76F, kDiffuse = 0.32F;
    Row west, east, north, south, light;
    for (int x = 0; x < kTilePx; ++x) {
      const int step = static_cast<int>(radii[x]) + 2;
      west[x] = depths[x - step];
      east[x] = depths[x + step];
      north[x] = depths[x - step * pitch_];
      south[x] = depths[x + step * pitch_];
    }
    for (int x = 0; x < kTilePx; ++x) {
      const float per_step = 1.0F / (static_cast<int>(radii[x]) + 2);
      const float across = slope((depths[x] - west[x]) * per_step, (east[x] - depths[x]) * per_step);
      const float down = slope((depths[x] - north[x]) * per_step, (south[x] - depths[x]) * per_step);
      const float facing =
          (kSunX * across + kSunY * down + kSunNear) / std::sqrt(across * across + down * down + 1);
      light[x] = kAmbient + kDiffuse * greatest(facing, 0.0F);
    }
    return light;
  }

  /// Darkens what lies behind its surroundings: corners, and the outlines of nearer things. A plane
  /// stays bright at any slant, since its opposite neighbours cancel.
  void darken_hollows(const float* depths, const float* radii, Row& gains) const {
    static constexpr std::array kAcross{3, 0, 2, 2, 8, 3, 3, 8, 18, 0, 13, 13};
    static constexpr std::array kDown{0, 3, 2, -2, 3, -8, 8, -3, 0, 18, 13, -13};
    constexpr float kDarkest = 0.5F;
    constexpr float kHalfShadePx = 25;  // the depth of a hollow that gets half the shade
    Row shade{};
    for (std::size_t k = 0; k < kAcross.size(); ++k) {
      const int offset = kDown[k] * pitch_ + kAcross[k];
      for (int x = 0; x < kTilePx; ++x) {
        const float hollow =
            greatest(2 * depths[x] - depths[x + offset] - depths[x - offset] - radii[x], 0.0F);
        shade[x] += hollow / (hollow + kHalfShadePx);
      }
    }
    for (int x = 0; x < kTilePx; ++x) gains[x] *= 1 - (1 - kDarkest) / kAcross.size() * shade[x];
  }

  int width_, height_;
  int pitch_;  ///< of the depths, which have a margin
  u8* rgb_;
  float* depths_;
  float* radii_;
};

/// The splats that reach into each tile, in their order.
std::vector<std::vector<u32>> sort_into_tiles(std::span<const Splat> splats, int columns, int rows) {
  const auto tile_at = [](float px, int tiles) {
    return static_cast<int>(clamped(px * (1.0F / kTilePx), 0.0F, tiles - 1.0F));
  };
  std::vector<std::vector<u32>> tiles(static_cast<std::size_t>(columns) * rows);
  for (u32 i = 0; i < splats.size(); ++i) {
    const auto [x, y, depth, radius, color] = splats[i];
    const int left = tile_at(x - radius, columns), right = tile_at(x + radius, columns);
    for (int row = tile_at(y - radius, rows), last = tile_at(y + radius, rows); row <= last; ++row) {
      for (int column = left; column <= right; ++column) tiles[row * columns + column].push_back(i);
    }
  }
  return tiles;
}

}  // namespace

images::Image paint(std::span<const Splat> splats, int width, int height, Device& device) {
  images::Image image;
  image.reshape(width, height, 3, io::Scalar::kUint8);
  on_cpu::Arena arena(device);
  Canvas canvas(image, arena);
  const int columns = width / kTilePx;
  const auto tiles = sort_into_tiles(splats, columns, height / kTilePx);
  device.for_each_group(static_cast<u32>(tiles.size()), [&](on_cpu::Group& /*group*/, u32 tile) {
    canvas.draw(splats, tiles[tile], tile % columns * kTilePx, tile / columns * kTilePx);
  });
  canvas.fill_margins();
  device.for_each(height * columns, [&](u32 i) { canvas.shade(i % columns * kTilePx, i / columns); });
  return image;
}

}  // namespace roomcut::view
