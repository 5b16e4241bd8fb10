#include "kernels/pixels/averaging.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

/// A gap of this share of a cell's range of depth parts two surfaces.
constexpr float kPartingGap = 0.4F;
/// The share of a cell's pixels that it needs. Fewer do where depth is sparse, but not on the rim of a hole.
constexpr float kLeastFilled = 1 / 3.F;
constexpr float kLeastFilledIfSparse = 1 / 8.F;
/// Depth is not sparse beside a cell that is this full.
constexpr float kDense = 0.625F;
/// Sums of points in this unit fit 32 bits for a cell of up to 31 x 31 pixels; the largest image has 26.
constexpr float kUnitsAMetre = 32768;

/// Some pixels with depth. It is all integers, and chosen by masks, so that loops over pixels are vectorised.
struct Gathered {
  static constexpr i32 kNoDepth = 0x7F000000;

  Vec3i sum{0, 0, 0};
  i32 count = 0;
  i32 nearest = kNoDepth, farthest = 0;  ///< the bits of depths, which sort as they do

  ROOMCUT_HD static Gathered of(Vec3 point, bool wanted) {
    const i32 mask = -bits_as<i32>(point.z) >> 31 & -static_cast<i32>(wanted);
    const Vec3i units = (point * kUnitsAMetre).as<i32>();
    const i32 depth = bits_as<i32>(point.z) & mask;
    return {{units.x & mask, units.y & mask, units.z & mask}, -mask, depth | (kNoDepth & ~mask), depth};
  }
  ROOMCUT_HD Gathered operator+(const Gathered& other) const {
    return {sum + other.sum, count + other.count, least(nearest, other.nearest),
            greatest(farthest, other.farthest)};
  }
  ROOMCUT_HD float nearest_m() const { return least(bits_as<float>(nearest), kFarthestM); }
  ROOMCUT_HD float farthest_m() const { return bits_as<float>(farthest); }
};

/// What each column of pixels in a run of cells holds, in a group's scratch.
struct ColumnSums {
  static constexpr std::size_t kMost = 80;
  static_assert(kMost * sizeof(Gathered) <= Group::kScratchWords * sizeof(i32));

  Span<i32> words;

  ROOMCUT_KERNEL Gathered operator[](std::size_t i) const {
    const auto word = [&](u32 w) { return words[w * kMost + i]; };
    return {{word(0), word(1), word(2)}, word(3), word(4), word(5)};
  }
  ROOMCUT_KERNEL void set(std::size_t i, const Gathered& column) const {
    const auto word = [&](u32 w, i32 value) { words.set(w * kMost + i, value); };
    word(0, column.sum.x), word(1, column.sum.y), word(2, column.sum.z);
    word(3, column.count), word(4, column.nearest), word(5, column.farthest);
  }
};

/// Of a cell that spans a jump in depth, the side with more pixels. Only a gap parts two surfaces: a floor
/// seen edge-on spans as much, but evenly, and stays whole.
ROOMCUT_KERNEL Gathered larger_surface(const DepthImage& image, const CellRun& run, u32 left, u32 width,
                                       const Gathered& all) {
  const float middle_m = (all.nearest_m() + all.farthest_m()) / 2;
  Gathered near;
  float beyond_m = kFarthestM;
  for (u32 row = run.top; row < run.top + run.height; ++row) {
    for (u32 column = left; column < left + width; ++column) {
      const Vec3 p = image.point(column, row);
      near = near + Gathered::of(p, p.z <= middle_m);
      beyond_m = least(beyond_m, p.z + kFarthestM * static_cast<float>(p.z <= middle_m));
    }
  }
  if (beyond_m - near.farthest_m() <= kPartingGap * (all.farthest_m() - all.nearest_m())) return all;
  return 2 * near.count >= all.count ? near : Gathered{all.sum - near.sum, all.count - near.count};
}

}  // namespace

void average_pixels(Device& device, const DepthImage& image, CellGrid grid, Span<Vec3> point,
                    Span<u8> mixed) {
  Arena scratch(device);
  const auto filled = scratch.make<float>(grid.count());
  for_each_cell_run(
      device, image, grid, ColumnSums::kMost, [=] ROOMCUT_KERNEL(Group & group, const CellRun& run) {
        const ColumnSums columns{group.scratch()};
        group.for_each(run.width, [&](u32 i) { columns.set(i, {}); });
        for (u32 row = 0; row < run.height; ++row) {
          group.for_each(run.width, [&](u32 i) {
            columns.set(
                i, columns[i] + Gathered::of(image.point(std::size_t{run.left} + i, run.top + row), true));
          });
        }
        group.for_each(run.cells, [&](u32 i) {
          const u32 from = i * grid.side;
          const u32 across = least(grid.side, run.width - from);
          Gathered most;
          for (u32 column = from; column < from + across; ++column) most = most + columns[column];
          const bool jumps = most.farthest_m() - most.nearest_m() > grid.jump_m(most.nearest_m());
          if (jumps) most = larger_surface(image, run, run.left + from, across, most);
          const auto count = static_cast<float>(most.count);
          const float share = count / static_cast<float>(across * run.height);
          const u32 c = run.first_cell + i;
          filled.set(c, share);
          point.set(c, share >= kLeastFilledIfSparse ? most.sum.as<float>() * (1 / (kUnitsAMetre * count))
                                                     : Vec3{0, 0, 0});
          mixed.set(c, jumps ? 1 : 0);
        });
      });
  for_each_pixel(device, grid.columns, grid.rows, [=] ROOMCUT_KERNEL(Pixel at) {
    if (filled[at.index] >= kLeastFilled || filled[at.index] < kLeastFilledIfSparse) return;
    around(grid, at, [&](u32 c) {
      if (filled[c] >= kDense) point.set(at.index, Vec3{0, 0, 0});
    });
  });
}

}  // namespace roomcut::ROOMCUT_TARGET
