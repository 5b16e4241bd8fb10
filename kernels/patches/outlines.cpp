#include "kernels/patches/outlines.hpp"

#include "kernels/patches/color.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// An edge is a step, or a change of colour, across a cell, beyond what goes on over the next two cells: a
// wall that is warped or unevenly lit has none.
constexpr float kStepM = 0.003F;
constexpr float kSlopeWeight = 0.5F;
constexpr float kContrast = 0.2F;

// Along an outline, a cell with the edge counts for it, one without against, and one that is hidden less so.
constexpr float kHiddenVote = 0.6F;
constexpr float kLeastSideM = 0.3F;
constexpr float kLeastScoreM = 1.5F;
// The left, the right and one other side must show the edge along this share. The last may be hidden, or a
// door's foot, but then the score must be twice as high.
constexpr float kSideShown = 0.65F;
constexpr float kLastSideShown = 0.4F;
// A right side that shows this much ends the search, or two pictures in a row would be one.
constexpr float kClosingShown = 0.8F;

// A fold is a ridge or a groove that runs upright over three cells or more. A curtain has them on over a
// quarter.
constexpr float kFoldM = 0.005F;
constexpr float kFoldedShare = 0.25F;
constexpr float kHiddenFoldVote = 0.025F;
constexpr float kLeastCurtainScoreM2 = 0.5F;
constexpr float kLeastCurtainSideM = 0.8F;
constexpr float kLongestFlatM = 0.6F;
// Above any outline's, since folds make many edges.
constexpr float kCurtainBonus = 1000;

/// The rows of a column that could be each side of a fitting, a bit for each.
struct Edges {
  u64 left, right, bottom, top;
};

enum Cue : u8 { kRelief, kColor, kCues };

struct Column {
  u64 seen, seen_across, seen_upward;  ///< the cell; those to its left and right; those under and over it
  u64 folded;
  Array<Edges, kCues> edges;
};

ROOMCUT_HD bool has(u64 mask, i32 row) { return (mask >> row & 1) != 0; }

/// Judges the edge across a cell, given `along(-3)` to `along(3)`. Bit 0 says that a fitting may start there,
/// and bit 1 that one may end.
template <class Along>
ROOMCUT_KERNEL u32 judge_edge(Cue cue, const Along& along) {
  const WallCell before = along(-1);
  const WallCell after = along(1);
  if (cue == kRelief) {
    const float rise = after.relief_m() - before.relief_m();
    if (fabsf(rise) < kStepM) return 0;
    const float slope = (along(-3).voxels != 0 ? before.relief_m() - along(-3).relief_m() : 0) +
                        (along(3).voxels != 0 ? along(3).relief_m() - after.relief_m() : 0);
    const float excess = fabsf(rise) - kSlopeWeight * greatest(rise > 0 ? slope : -slope, 0.F) / 2;
    return excess < kStepM ? 0 : rise > 0 ? 1 : 2;
  }
  const float excess = contrast_of(before.color(), after.color()) - kContrast;
  if (excess < 0) return 0;
  const auto is_calm = [&](const WallCell& near, const WallCell& far) {
    return far.voxels == 0 || contrast_of(near.color(), far.color()) < excess;
  };
  return (is_calm(before, along(-3)) ? 1 : 0) | (is_calm(after, along(3)) ? 2 : 0);
}

ROOMCUT_KERNEL Column read_column(View<WallCell> cells, const Facade& facade, i32 x, u32 cues) {
  const auto at = [&](i32 column, i32 row) {
    const u32 cell = facade.cell_at(column, row);
    return cell == kNone ? WallCell{} : cells[cell];
  };
  Column found{};
  u64 ridge = 0;
  u64 groove = 0;
  for (i32 y = 0; y < facade.rows; ++y) {
    const auto across = [&](i32 step) { return at(x + step, y); };
    const auto upward = [&](i32 step) { return at(x, y + step); };
    const bool seen = at(x, y).voxels != 0;
    const bool seen_across = across(-1).voxels != 0 && across(1).voxels != 0;
    const bool seen_upward = upward(-1).voxels != 0 && upward(1).voxels != 0;
    found.seen |= u64{seen} << y;
    found.seen_across |= u64{seen_across} << y;
    found.seen_upward |= u64{seen_upward} << y;
    ROOMCUT_UNROLL_ON_GPU
    for (u32 cue = 0; cue < kCues; ++cue) {
      if (cue == cues) break;
      const u64 upright = seen_across ? judge_edge(static_cast<Cue>(cue), across) : 0;
      const u64 level = seen_upward ? judge_edge(static_cast<Cue>(cue), upward) : 0;
      found.edges[cue].left |= (upright & 1) << y;
      found.edges[cue].right |= (upright >> 1) << y;
      found.edges[cue].bottom |= (level & 1) << y;
      found.edges[cue].top |= (level >> 1) << y;
    }
    if (!seen || !seen_across) continue;
    const float bend = 2 * at(x, y).relief_m() - across(-1).relief_m() - across(1).relief_m();
    const float lean = seen_upward ? fabsf(upward(1).relief_m() - upward(-1).relief_m()) : 0;
    if (fabsf(bend) > greatest(kFoldM, lean)) (bend > 0 ? ridge : groove) |= u64{1} << y;
  }
  const auto in_threes = [](u64 mask) {
    const u64 middles = mask & mask >> 1 & mask << 1;
    return middles | middles << 1 | middles >> 1;
  };
  found.folded = in_threes(ridge) | in_threes(groove);
  return found;
}

/// Whether this many rows on end are set, with lone gaps filled.
ROOMCUT_HD bool has_run(u64 mask, i32 rows) {
  u64 run = mask | (mask << 1 & mask >> 1);
  for (i32 i = 1; i < rows; ++i) run &= run >> 1;
  return run != 0;
}

ROOMCUT_HD float votes_of(i32 shown, i32 seen, i32 cells) {
  return static_cast<float>(2 * shown - seen) - kHiddenVote * static_cast<float>(cells - seen);
}

/// The share of the rectangle's height that `rows` has.
ROOMCUT_HD float share_of(u64 rows, const Rectangle& rectangle) {
  const i32 height = greatest(rectangle.top - rectangle.bottom - 1, 1);
  return static_cast<float>(count_bits(rows >> (rectangle.bottom + 1) & ((u64{1} << height) - 1))) /
         static_cast<float>(height);
}

/// The columns between a left and a right side, counted row by row.
struct Band {
  Span<u32> counts;  ///< a byte each for bottoms, tops and cells seen
  i32 columns;

  ROOMCUT_KERNEL i32 bottoms(i32 y) const { return static_cast<u8>(counts[y]); }
  ROOMCUT_KERNEL i32 tops(i32 y) const { return static_cast<u8>(counts[y] >> 8); }
  ROOMCUT_KERNEL i32 seen(i32 y) const { return static_cast<u8>(counts[y] >> 16); }

  ROOMCUT_KERNEL void add(const Column& column, Cue cue, i32 rows) {
    const Edges edges = column.edges[cue];
    for (i32 y = 0; y < rows; ++y) {
      counts.set(y, counts[y] + u32{has(edges.bottom, y)} + (u32{has(edges.top, y)} << 8) +
                        (u32{has(column.seen_upward, y)} << 16));
    }
    ++columns;
  }

  /// Sets the bottom and the top that score most, in one pass. `upright(y)` is both sides' vote in a row.
  template <class Upright>
  ROOMCUT_KERNEL void close(Rectangle& rectangle, i32 rows, i32 least_side, const Upright& upright) const {
    float sides = 0;        // of the rows under `top`
    float lower_sides = 0;  // of those up to the highest bottom that it allows
    float best_start = -HUGE_VALF;
    i32 best_bottom = 0;
    for (i32 top = 0; top < rows; sides += upright(top++)) {
      const i32 bottom = top - least_side;
      if (bottom < 0) continue;
      lower_sides += upright(bottom);
      const float start = votes_of(bottoms(bottom), seen(bottom), columns) - lower_sides;
      if (start > best_start) {
        best_start = start;
        best_bottom = bottom;
      }
      const float score = best_start + sides + votes_of(tops(top), seen(top), columns);
      if (score > rectangle.score) rectangle = {score, rectangle.left, rectangle.right, best_bottom, top};
    }
  }

  /// Whether the rectangle's bottom and top bear it out. `least_score` is for one with all four sides.
  ROOMCUT_KERNEL bool confirms(const Rectangle& rectangle, float least_score) const {
    const auto width = static_cast<float>(columns);
    const i32 bottom = bottoms(rectangle.bottom);
    const i32 top = tops(rectangle.top);
    const i32 denied = greatest(seen(rectangle.bottom) - bottom, seen(rectangle.top) - top);
    return static_cast<float>(greatest(bottom, top)) > kSideShown * width &&
           static_cast<float>(denied) < (1 - kLastSideShown) * width &&
           rectangle.score > (2 * least(bottom, top) > columns ? least_score : 2 * least_score);
  }
};

/// An edge shows in up to three lines of cells, of which an outline takes the outermost. This is their
/// middle. `inward` is 1 or -1.
template <class Share>
ROOMCUT_KERNEL float middle_of_edge(i32 line, i32 inward, const Share& share) {
  i32 more = 0;
  while (more < 2 && share(line + (more + 1) * inward) > kSideShown) ++more;
  return static_cast<float>(2 * line + 1 + more * inward) / 2;
}

ROOMCUT_KERNEL Rectangle with_extent(Rectangle found, View<Column> columns, Cue cue, const Band& band) {
  const auto width = static_cast<float>(band.columns);
  found.run = {
      middle_of_edge(found.left, 1, [&](i32 x) { return share_of(columns[x].edges[cue].left, found); }),
      middle_of_edge(found.right, -1, [&](i32 x) { return share_of(columns[x].edges[cue].right, found); })};
  found.height = {
      middle_of_edge(found.bottom, 1, [&](i32 y) { return static_cast<float>(band.bottoms(y)) / width; }),
      middle_of_edge(found.top, -1, [&](i32 y) { return static_cast<float>(band.tops(y)) / width; })};
  return found;
}

/// `columns` are one wall's, and `tally` is room for a word a row.
ROOMCUT_KERNEL Rectangle trace_outline(View<Column> columns, i32 left, i32 rows, float cell_m, Cue cue,
                                       Span<u32> tally) {
  const i32 least_side = greatest(round_to_int(kLeastSideM / cell_m), 3);
  const u64 left_edge = columns[left].edges[cue].left;
  Rectangle best{};
  if (!has_run(left_edge, least_side)) return best;
  for (i32 y = 0; y < rows; ++y) tally.set(y, 0);
  Band band{tally, 0};
  for (i32 right = left + 1; right < least(static_cast<i32>(columns.count()), left + kMostColumns); ++right) {
    const u64 right_edge = columns[right].edges[cue].right;
    if (right - left >= least_side && has_run(left_edge & right_edge, least_side - 1)) {
      const u64 left_seen = columns[left].seen_across;
      const u64 right_seen = columns[right].seen_across;
      Rectangle found{0, left, right, 0, 0};
      band.close(found, rows, least_side, [&](i32 y) {
        return votes_of(has(left_edge, y) + has(right_edge, y), has(left_seen, y) + has(right_seen, y), 2);
      });
      if (found.score > best.score &&
          least(share_of(left_edge, found), share_of(right_edge, found)) > kSideShown &&
          band.confirms(found, kLeastScoreM / cell_m))
        best = with_extent(found, columns, cue, band);
    }
    if (best.score > 0 && right > best.right &&
        share_of(columns[best.right].edges[cue].right, best) > kClosingShown)
      break;
    band.add(columns[right], cue, rows);
  }
  return best;
}

ROOMCUT_KERNEL Rectangle trace_curtain(View<Column> columns, i32 left, i32 rows, float cell_m,
                                       Span<u32> tally) {
  const i32 least_side = round_to_int(kLeastCurtainSideM / cell_m);
  if (static_cast<i32>(2 * count_bits(columns[left].folded)) < least_side) return {};
  const i32 end = least(static_cast<i32>(columns.count()), left + kMostColumns - 2);
  Rectangle best{0, left, left, 0, 0};
  for (i32 y = 0; y < rows; ++y) tally.set(y, 0);
  for (i32 right = left; right < end && right - best.right <= round_to_int(kLongestFlatM / cell_m); ++right) {
    const Column& column = columns[right];
    Rectangle run{};
    for (i32 y = 0; y < rows; ++y) {
      const float vote = has(column.folded, y) ? 1 - kFoldedShare
                         : has(column.seen, y) ? -kFoldedShare
                                               : -kHiddenFoldVote;
      const float votes = bits_as<float>(tally[y]) + vote;
      tally.set(y, bits_as<u32>(votes));
      run = {greatest(run.score, 0.F) + votes, left, right, run.score > 0 ? run.bottom : y, y};
      if (run.score > best.score) best = run;
    }
  }
  if (best.score * squared(cell_m) < kLeastCurtainScoreM2 ||
      least(best.right - best.left, best.top - best.bottom) < least_side)
    return {};
  // The outermost folds lie a cell within the cloth.
  const auto around = [](i32 first, i32 last) {
    return Interval{static_cast<float>(first) - 0.5F, static_cast<float>(last) + 1.5F};
  };
  return {best.score + kCurtainBonus,
          best.left - 1,
          best.right + 1,
          best.bottom - 1,
          best.top + 1,
          around(best.left, best.right),
          around(best.bottom, best.top)};
}

}  // namespace

View<Rectangle> trace_outlines(Arena& arena, const Elevation& elevation, bool use_color) {
  Device& device = arena.device();
  const auto wall = elevation.wall;
  const auto traced = arena.make<Rectangle>(wall.size());
  Arena scratch(device);
  const auto columns = scratch.make<Column>(wall.size());
  const auto tallies = scratch.make<u32>(wall.size() * kMostRows);
  const u32 cues = use_color ? kCues : kColor;
  device.for_each(wall.count(), [=] ROOMCUT_KERNEL(u32 c) {
    if (wall[c] == kNone) return;
    const Facade facade = elevation.facade[wall[c]];
    columns.set(c, read_column(elevation.cells, facade, static_cast<i32>(c - facade.first_column), cues));
  });
  device.for_each(wall.count(), [=] ROOMCUT_KERNEL(u32 c) {
    if (wall[c] == kNone) return;
    const Facade facade = elevation.facade[wall[c]];
    const View<Column> own = columns.slice(facade.first_column, static_cast<u32>(facade.columns));
    const auto left = static_cast<i32>(c - facade.first_column);
    const Span<u32> tally = tallies.slice(std::size_t{c} * kMostRows, kMostRows);
    Rectangle best = trace_curtain(own, left, facade.rows, elevation.cell_m, tally);
    for (u32 cue = 0; cue < cues && best.score < kCurtainBonus; ++cue) {
      const Rectangle found =
          trace_outline(own, left, facade.rows, elevation.cell_m, static_cast<Cue>(cue), tally);
      if (found.score > best.score) best = found;
    }
    traced.set(c, best);
  });
  return traced;
}

}  // namespace roomcut::ROOMCUT_TARGET
