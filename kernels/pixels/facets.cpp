#include "kernels/pixels/facets.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

/// The scatter of normals that a merge may add for each shared side, within 1 m; it grows as z^2 beyond.
constexpr float kScatterASide = 0.025F;
/// Merges that use less than this share of that are equally good, so that many happen in a round.
constexpr float kNegligibleShare = 0.02F;
constexpr u32 kRounds = 11;
/// The variance of normals in an even square: 6 degrees within 1 m, rising to twice that at 2 m.
constexpr float kEvenVariance = 0.012F;
/// How far a cell's normal may be from that of the seed that it joins: 16 degrees.
constexpr float kSeedTurn = 0.283F;
/// A facet's points outweigh its cells' normals once it is wider than this many times the noise.
constexpr float kWidthInNoises = 3;

/// Sums over cells, of normals in 1/4096 and of depths in 1/256 m.
struct Heading {
  using Word = i32;
  i32 cells;
  Vec3i normal;
  i32 depth;
};

/// Merges regions while that adds little to the scatter of their normals for each side that they share.
struct SameHeading {
  using Node = Heading;
  struct Shape {
    u32 weight;
    Vec3 normal;
    float depth;
  };

  View<Heading> seeds;

  ROOMCUT_KERNEL Node node(u32 i) const { return seeds[i]; }
  ROOMCUT_KERNEL static Shape shape(const Node& sum, u32 /*root*/) {
    const float share = 1 / static_cast<float>(sum.cells);
    return {static_cast<u32>(sum.cells), sum.normal.as<float>() * (share / 4096),
            static_cast<float>(sum.depth) * (share / 256)};
  }
  ROOMCUT_KERNEL static float score(const Shape& a, const Shape& b, Border border) {
    const auto size_a = static_cast<float>(a.weight);
    const auto size_b = static_cast<float>(b.weight);
    const float scatter = squared(a.normal - b.normal) * size_a * size_b;
    const float room = kScatterASide * (size_a + size_b) * static_cast<float>(border.length) *
                       greatest(1.F, a.depth * b.depth);
    return scatter < room ? room / (scatter + kNegligibleShare * room) : 0;
  }
};

/// Whether a square of cells is all linked and faces one way.
ROOMCUT_KERNEL bool is_even(const PixelCells& cells, u32 column, u32 row, u32 side) {
  const CellGrid grid = cells.grid;
  if (column + side > grid.columns || row + side > grid.rows) return false;
  const u32 first = row * grid.columns + column;
  Vec3 sum{0, 0, 0};
  for (u32 down = 0; down < side; ++down) {
    for (u32 right = 0; right < side; ++right) {
      const u32 c = first + down * grid.columns + right;
      const u32 needed =
          (right + 1 < side ? PixelCells::kLinkedRight : 0) | (down + 1 < side ? PixelCells::kLinkedDown : 0);
      if ((cells.flags[c] & needed) != needed) return false;
      sum = sum + cells.normal[c];
    }
  }
  const float variance = 1 - squared(sum * (1 / static_cast<float>(side * side)));
  return variance < kEvenVariance * clamped(squared(cells.point[first].z), 1.F, 4.F);
}

/// A cell outside the even squares joins the seed to its left or above it, if it faces as that seed's first
/// cell does.
ROOMCUT_KERNEL u32 leader_of(const PixelCells& cells, View<u32> corner, u32 c, bool has_left,
                             bool has_above) {
  u32 leader = c;
  float least_turn = squared(kSeedTurn);
  const auto consider = [&](u32 other, u32 side) {
    const u32 first = (cells.flags[other] & side) != 0 && other != c ? corner[other] : c;
    const float turn = first != c ? squared(cells.normal[first] - cells.normal[c]) : least_turn;
    leader = turn < least_turn ? first : leader;
    least_turn = least(least_turn, turn);
  };
  consider(has_left ? c - 1 : c, PixelCells::kLinkedRight);
  consider(has_above ? c - cells.grid.columns : c, PixelCells::kLinkedDown);
  return leader;
}

/// The first cell of each cell's seed: an even square of 4 or 2, or cells alike within a square of 4. Most of
/// an image is even, so this spares the contraction its dearest rounds.
View<u32> find_seeds(Arena& arena, const PixelCells& cells) {
  const CellGrid grid = cells.grid;
  const auto corner = arena.make<u32>(grid.count());
  for_each_pixel(arena.device(), (grid.columns + 3) / 4, (grid.rows + 3) / 4, [=] ROOMCUT_KERNEL(Pixel at) {
    const bool whole = is_even(cells, 4 * at.column, 4 * at.row, 4);
    for (u32 quarter = 0; quarter < 4; ++quarter) {
      const u32 left = 4 * at.column + quarter % 2 * 2;
      const u32 top = 4 * at.row + quarter / 2 * 2;
      const u32 shared = whole                          ? 4 * (at.row * grid.columns + at.column)
                         : is_even(cells, left, top, 2) ? top * grid.columns + left
                                                        : kNone;
      for (u32 row = top; row < least(top + 2, grid.rows); ++row) {
        for (u32 column = left; column < least(left + 2, grid.columns); ++column) {
          const u32 c = row * grid.columns + column;
          corner.set(c, shared == kNone && cells.valid(c)
                            ? leader_of(cells, corner, c, column % 4 != 0, row % 4 != 0)
                            : shared);
        }
      }
    }
  });
  return corner;
}

ROOMCUT_KERNEL Facet describe(const Moments& moments, const Heading& heading, float cell_angle) {
  Fit fit = moments.fit();
  // A facet that is narrow against depth's noise is better told by its cells' normals, which saw around it.
  const Vec3 mean = unit(heading.normal.as<float>());
  const float trust = squared(kWidthInNoises * noise_m(fit.centre.z));
  fit.normal = facing(thinnest_direction(fit.spread + all_but(mean) * trust), mean);
  const float z = fit.centre.z;
  const float slant = greatest(fabsf(dot(fit.normal, fit.centre)) / z, 0.2F);
  const auto cells = static_cast<u32>(heading.cells);
  return {fit, cells, static_cast<float>(cells) * squared(cell_angle * z) / slant};
}

}  // namespace

Facets grow_facets(Arena& arena, const PixelCells& cells) {
  Device& device = arena.device();
  const u32 size = cells.grid.count();
  Arena scratch(device);
  const auto corner = find_seeds(scratch, cells);
  const Ranges firsts = lay_out(scratch, size, [=] ROOMCUT_KERNEL(u32 c) { return corner[c] == c; });
  const auto seed = scratch.make<u32>(size);
  const auto seeds = scratch.filled<Heading>(size);
  device.sum_by(size, seeds, [=] ROOMCUT_KERNEL(u32 c, Adder<Heading> add) {
    const u32 own = corner[c] == kNone ? kNone : firsts.begin(corner[c]);
    seed.set(c, own);
    if (own != kNone)
      add(own, {1, (cells.normal[c] * 4096).as<i32>(), static_cast<i32>(cells.point[c].z * 256)});
  });
  const auto seams = link_groups<Border>(scratch, cells, seed, true,
                                         [] ROOMCUT_KERNEL(u32, u32, bool) { return Border{1, 1}; });
  const auto root = make_indices(scratch, size);
  const auto used = firsts.total();
  const auto headings =
      contract(scratch, seams.links, seams.sides, root, kRounds, SameHeading{seeds}, {used, seams.count});

  const Ranges roots =
      lay_out(arena, size, [=] ROOMCUT_KERNEL(u32 s) { return s < used[0] && root[s] == s; });
  const auto total = roots.total();
  const auto of_cell = arena.make<u32>(size);
  const auto moments = arena.filled<Moments>(size);
  const auto facet = arena.make<Facet>(size);
  device.sum_by(size, moments, [=] ROOMCUT_KERNEL(u32 c, Adder<Moments> add) {
    const u32 own = seed[c] == kNone ? kNone : roots.begin(root[seed[c]]);
    of_cell.set(c, own);
    if (own != kNone) add(own, moments_of(cells.point[c]));
  });
  device.for_each({used, size}, [=] ROOMCUT_KERNEL(u32 s) {
    if (root[s] == s)
      facet.set(roots.begin(s), describe(moments[roots.begin(s)], headings[s], cells.grid.angle));
  });

  const Ranges chosen = lay_out(arena, size, [=] ROOMCUT_KERNEL(u32 f) {
    return f < total[0] && facet[f].cells * Facets::kMostLarge >= size && facet[f].cells >= 4;
  });
  const auto large = arena.make<u32>(Facets::kMostLarge);
  device.for_each({total, size}, [=] ROOMCUT_KERNEL(u32 f) {
    if (chosen.size(f) != 0) large.set(chosen.begin(f), f);
  });
  return {of_cell, facet, moments, total, large, chosen.total()};
}

}  // namespace roomcut::ROOMCUT_TARGET
