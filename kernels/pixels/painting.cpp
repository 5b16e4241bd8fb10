#include "kernels/pixels/painting.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

/// Distance along a surface counts for little, so that a border falls where two planes meet.
constexpr float kAlongWeight = 0.05F;
/// A pixel farther from every surface around it than this many jumps is a stray.
constexpr float kStrayJumps = 1.5F;
constexpr u32 kMostRivals = 4;
constexpr u32 kRunColumns = Group::kScratchWords / 2;
/// Borders are drawn 4 x 4 pixels at a time, which are two vectors on a CPU and stay in registers on a GPU.
constexpr u32 kBlockSide = 4;
constexpr u32 kBlockPixels = kBlockSide * kBlockSide;
static_assert(kBlockSide - 1 <= DepthImage::kPadding);

/// Zero for no object.
struct Paint {
  i32 part;
  i32 object_and_structure;  ///< the structure is the low byte
};

/// The cells around one that may claim its pixels: the nearest of each part.
struct Rivals {
  u64 cells = 0;  ///< 16 bits each, the first lowest
  u32 count = 0;

  ROOMCUT_KERNEL static Rivals of(CellGrid grid, View<Paint> paints, Pixel at) {
    Rivals rivals;
    Triple<i32> seen{0, 0, 0};
    around(grid, at, [&](u32 c) {
      const i32 part = paints[c].part;
      if (!both(both(part != 0, part != seen.x), both(part != seen.y, part != seen.z)) ||
          rivals.count == kMostRivals)
        return;
      seen = {part, seen.x, seen.y};
      rivals.cells |= u64{c} << 16 * rivals.count++;
    });
    return rivals;
  }
  ROOMCUT_HD u32 operator[](u32 r) const { return static_cast<u32>(cells >> 16 * r) & 0xFFFF; }
};

struct PixelBlock {
  template <class T>
  using Values = Array<T, kBlockPixels>;

  u32 left, top;
  u32 width, height;  ///< less than kBlockSide at the end of a cell

  /// Past the block's size, it gives other pixels' values.
  ROOMCUT_KERNEL Values<float> read(View<float> from, std::size_t stride) const {
    using Row = Array<float, kBlockSide>;
    const auto part = [&](u32 r) { return from.read_as<Row>(row(r) * stride + left); };
    return bits_as<Values<float>>(Array<Row, kBlockSide>{{part(0), part(1), part(2), part(3)}});
  }
  ROOMCUT_HD u32 row(u32 r) const { return top + (r < height ? r : 0); }
  template <class Body>
  ROOMCUT_KERNEL void for_each(std::size_t stride, const Body& body) const {
    const std::size_t first = top * stride + left;
    const auto over = [&](u32 columns, u32 rows) {
      for (u32 row = 0; row < kBlockSide; ++row) {
        for (u32 column = 0; column < kBlockSide; ++column) {
          if (row < rows && column < columns) body(row * kBlockSide + column, first + row * stride + column);
        }
      }
    };
    if (width * height == kBlockPixels) return over(kBlockSide, kBlockSide);  // with no tests
    over(width, height);
  }
};

/// Gives each pixel with depth the paint of its cell.
ROOMCUT_KERNEL void paint_whole_cells(Group& group, const DepthImage& image, View<Paint> paints,
                                      const CellRun& run, const PixelLabels& labels) {
  const Span<i32> part = group.scratch().slice(0, kRunColumns);
  const Span<i32> rest = group.scratch().slice(kRunColumns, kRunColumns);
  group.for_each(run.cells, [&](u32 i) {
    const Paint paint = paints[run.first_cell + i];
    for (std::size_t column = i * run.side; column < (i + 1) * run.side; ++column) {
      part.set(column, paint.part);
      rest.set(column, paint.object_and_structure);
    }
  });
  for (u32 row = 0; row < run.height; ++row) {
    const std::size_t first = std::size_t{run.top + row} * image.width + run.left;
    group.for_each(run.width, [&](u32 i) {
      // z alone would tell, but the rays stream into the cache far faster here than the borders would fetch
      // them.
      const i32 mask = -static_cast<i32>(squared(image.point(std::size_t{run.left} + i, run.top + row)) > 0);
      labels.part.set(first + i, part[i] & mask);
      labels.object.set(first + i, rest[i] >> 8 & mask);
    });
    group.for_each(run.width, [&](u32 i) {
      labels.structure.set(first + i, static_cast<u8>(rest[i] & -static_cast<i32>(image.z[first + i] > 0)));
    });
  }
}

/// Gives each pixel to the rival in whose plane it lies best, if any is near enough.
ROOMCUT_KERNEL void paint_border(const DepthImage& image, const PixelCells& cells, const Facets& facets,
                                 View<Paint> paints, Pixel cell, const PixelBlock& block,
                                 const PixelLabels& labels) {
  auto x = block.read(image.rays.x, image.rays.stride);
  auto y = block.read(image.rays.y, image.rays.stride);
  const auto z = block.read(image.z, image.width);
  PixelBlock::Values<float> down;
  for (u32 k = 0; k < kBlockPixels; ++k) down[k] = image.rays.down[block.row(k / kBlockSide)];
  const Rivals rivals = Rivals::of(cells.grid, paints, cell);
  PixelBlock::Values<float> least_cost;
  PixelBlock::Values<i32> part;
  PixelBlock::Values<i32> rest;
  for (u32 k = 0; k < kBlockPixels; ++k) {
    const Vec3 p = image.lifted(x[k], y[k] + down[k], z[k]);
    x[k] = p.x;
    y[k] = p.y;
    least_cost[k] = least(squared(kStrayJumps * cells.grid.jump_m(z[k])), kFarthestM);
    part[k] = rest[k] = 0;
  }
  for (u32 r = 0; r < rivals.count; ++r) {
    const Vec3 centre = cells.point[rivals[r]];
    const Vec3 normal = facets.facet[facets.of_cell[rivals[r]]].fit.normal;
    const Paint paint = paints[rivals[r]];
    for (u32 k = 0; k < kBlockPixels; ++k) {
      const Vec3 apart = Vec3{x[k], y[k], z[k]} - centre;
      const float cost = squared(dot(apart, normal)) + kAlongWeight * squared(apart);
      const i32 mask = -static_cast<i32>(cost < least_cost[k]);
      part[k] ^= (part[k] ^ paint.part) & mask;
      rest[k] ^= (rest[k] ^ paint.object_and_structure) & mask;
      least_cost[k] = least(least_cost[k], cost);
    }
  }
  block.for_each(image.width, [&](u32 k, std::size_t i) { labels.part.set(i, part[k]); });
  block.for_each(image.width, [&](u32 k, std::size_t i) { labels.object.set(i, rest[k] >> 8); });
  block.for_each(image.width,
                 [&](u32 k, std::size_t i) { labels.structure.set(i, static_cast<u8>(rest[k])); });
}

}  // namespace

void paint_pixels(Device& device, const DepthImage& image, const PixelCells& cells, const Facets& facets,
                  const Things& things, View<u32> ids, PixelLabels labels) {
  const CellGrid grid = cells.grid;
  Arena scratch(device);
  // Each part keeps one cell whole, an inner one if it has any, so that no number goes unused.
  const auto inner = scratch.make<u8>(grid.count());
  const auto keep = scratch.filled<u32>(grid.count(), kNone);
  const auto paints = scratch.make<Paint>(grid.count());
  for_each_pixel(device, grid.columns, grid.rows, [=] ROOMCUT_KERNEL(Pixel at) {
    const u32 own = things.part[at.index];
    u32 differing = cells.mixed[at.index];
    around(grid, at, [&](u32 c) { differing |= things.part[c] ^ own; });
    inner.set(at.index, differing == 0 ? 1 : 0);
    if (own == kNone) return paints.set(at.index, {});
    keep.atomic_min(own, static_cast<u32>(at.index) + (differing == 0 ? 0 : grid.count()));
    const u32 object = things.object[at.index];
    paints.set(at.index,
               {static_cast<i32>(own + 1), static_cast<i32>(ids[object] << 8 | things.structure[object])});
  });

  for_each_cell_run(device, image, grid, kRunColumns, [=] ROOMCUT_KERNEL(Group & group, const CellRun& run) {
    paint_whole_cells(group, image, paints, run, labels);
    for (u32 top = 0; top < run.height; top += kBlockSide) {
      group.for_each(run.cells, [&](u32 i) {
        const u32 c = run.first_cell + i;
        if (inner[c] != 0 || (things.part[c] != kNone && keep[things.part[c]] == c + grid.count())) return;
        const u32 right = least((i + 1) * run.side, run.width);
        for (u32 left = i * run.side; left < right; left += kBlockSide) {
          const PixelBlock block{run.left + left, run.top + top, least(right - left, kBlockSide),
                                 least(run.height - top, kBlockSide)};
          paint_border(image, cells, facets, paints, {run.column + i, run.row, c}, block, labels);
        }
      });
    }
  });
}

}  // namespace roomcut::ROOMCUT_TARGET
