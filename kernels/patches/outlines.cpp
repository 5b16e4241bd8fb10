#include "kernels/patches/outlines.hpp"

#include "kernels/patches/marks.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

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

// A curtain has folds on over a quarter.
constexpr float kFoldedShare = 0.25F;
constexpr float kHiddenFoldVote = 0.025F;
constexpr float kLeastCurtainScoreM2 = 0.5F;
constexpr float kLeastCurtainSideM = 0.8F;
constexpr float kLongestFlatM = 0.6F;
// Above any outline's, since folds make many edges.
constexpr float kCurtainBonus = 1000;

ROOMCUT_HD bool has(u64 mask, i32 row) { return (mask >> row & 1) != 0; }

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
  View<i32> counts;  ///< a byte each for bottoms, tops and cells seen
  i32 columns;

  ROOMCUT_KERNEL i32 bottoms(i32 y) const { return static_cast<u8>(counts[y]); }
  ROOMCUT_KERNEL i32 tops(i32 y) const { return static_cast<u8>(counts[y] >> 8); }
  ROOMCUT_KERNEL i32 seen(i32 y) const { return static_cast<u8>(counts[y] >> 16); }

  ROOMCUT_KERNEL static i32 count_of(WallMarks marks, i32 x, i32 y, Cue cue) {
    return i32{has(marks.rows(x, WallMarks::kBottom, cue), y)} |
           i32{has(marks.rows(x, WallMarks::kTop, cue), y)} << 8 |
           i32{has(marks.rows(x, WallMarks::kSeenUpward), y)} << 16;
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

ROOMCUT_KERNEL Rectangle with_extent(Rectangle found, WallMarks marks, Cue cue, const Band& band) {
  const auto width = static_cast<float>(band.columns);
  found.run = {middle_of_edge(found.left, 1,
                              [&](i32 x) { return share_of(marks.rows(x, WallMarks::kLeft, cue), found); }),
               middle_of_edge(found.right, -1,
                              [&](i32 x) { return share_of(marks.rows(x, WallMarks::kRight, cue), found); })};
  found.height = {
      middle_of_edge(found.bottom, 1, [&](i32 y) { return static_cast<float>(band.bottoms(y)) / width; }),
      middle_of_edge(found.top, -1, [&](i32 y) { return static_cast<float>(band.tops(y)) / width; })};
  return found;
}

/// The rectangles with one left side, whose right sides a group tries several at a time.
struct Sweep {
  i32 left, rows;
  i32 first, end;  ///< of the right sides

  /// Each row has a total, which starts as 0 and becomes `add(total, right, y)` at each right side. There
  /// `close(right, totals)` finds the best rectangle, and `take(it, totals)`, called in order, says whether
  /// to go on.
  template <class Add, class Close, class Take>
  ROOMCUT_KERNEL void run(Group& group, const Add& add, const Close& close, const Take& take) const {
    const i32 stride = (rows + 2) | 1;  // the totals and the rectangle; odd, so that lanes use other banks
    const i32 step = i32{Group::kScratchWords} / stride;
    const auto record = [&](i32 k) { return group.scratch().slice(k * stride, stride); };
    for (i32 from = first; from < end; from += step) {
      const i32 count = least(step, end - from);
      group.for_each(rows, [&](i32 y) {
        i32 total = from == first ? 0 : record(step - 1)[y];
        for (i32 k = 0; k < count; ++k) record(k).set(y, total = add(total, from + k, y));
      });
      group.for_each(count, [&](i32 k) {
        const Rectangle found = close(from + k, record(k));
        record(k).set(rows, bits_as<i32>(found.score));
        record(k).set(rows + 1, found.bottom << 8 | found.top);
      });
      for (i32 k = 0; k < count; ++k) {
        const i32 ends = record(k)[rows + 1];
        if (!take(Rectangle{bits_as<float>(record(k)[rows]), left, from + k, ends >> 8, ends & 0xFF},
                  record(k)))
          return;
      }
    }
  }
};

/// `marks` are one wall's.
ROOMCUT_KERNEL Rectangle trace_outline(Group& group, WallMarks marks, i32 left, i32 rows, float cell_m,
                                       Cue cue) {
  const i32 least_side = greatest(round_to_int(kLeastSideM / cell_m), 3);
  const u64 left_edge = marks.rows(left, WallMarks::kLeft, cue);
  Rectangle best{};
  if (!has_run(left_edge, least_side)) return best;
  const auto may_close = [&](i32 right) {
    return right - left >= least_side &&
           has_run(left_edge & marks.rows(right, WallMarks::kRight, cue), least_side - 1);
  };
  const i32 last = group.max(least(marks.columns() - left, i32{kMostColumns}), 0,
                             [&](i32 k) { return may_close(left + k) ? left + k : 0; });
  const auto add = [&](i32 counts, i32 right, i32 y) {
    return counts + Band::count_of(marks, right - 1, y, cue);
  };
  const auto close = [&](i32 right, View<i32> counts) {
    Rectangle found{0, left, right, 0, 0};
    if (!may_close(right)) return found;
    const u64 right_edge = marks.rows(right, WallMarks::kRight, cue);
    const u64 left_seen = marks.rows(left, WallMarks::kSeenAcross);
    const u64 right_seen = marks.rows(right, WallMarks::kSeenAcross);
    const Band band{counts, right - left - 1};
    band.close(found, rows, least_side, [&](i32 y) {
      return votes_of(has(left_edge, y) + has(right_edge, y), has(left_seen, y) + has(right_seen, y), 2);
    });
    const bool shown = least(share_of(left_edge, found), share_of(right_edge, found)) > kSideShown;
    return shown && band.confirms(found, kLeastScoreM / cell_m) ? found : Rectangle{};
  };
  bool closed = false;
  const auto take = [&](const Rectangle& found, View<i32> counts) {
    if (found.score <= best.score) return !closed;
    best = with_extent(found, marks, cue, {counts, found.right - left - 1});
    closed = share_of(marks.rows(best.right, WallMarks::kRight, cue), best) > kClosingShown;
    return true;
  };
  Sweep{left, rows, left + 2, last + 1}.run(group, add, close, take);
  return best;
}

ROOMCUT_KERNEL Rectangle trace_curtain(Group& group, WallMarks marks, i32 left, i32 rows, float cell_m) {
  const i32 least_side = round_to_int(kLeastCurtainSideM / cell_m);
  if (static_cast<i32>(2 * count_bits(marks.rows(left, WallMarks::kFolded))) < least_side) return {};
  const auto add = [&](i32 votes, i32 right, i32 y) {
    const float vote = has(marks.rows(right, WallMarks::kFolded), y) ? 1 - kFoldedShare
                       : has(marks.rows(right, WallMarks::kSeen), y) ? -kFoldedShare
                                                                     : -kHiddenFoldVote;
    return bits_as<i32>(bits_as<float>(votes) + vote);
  };
  const auto close = [&](i32 right, View<i32> votes) {
    Rectangle found{};
    Rectangle run{};
    for (i32 y = 0; y < rows; ++y) {
      run = {greatest(run.score, 0.F) + bits_as<float>(votes[y]), left, right, run.score > 0 ? run.bottom : y,
             y};
      if (run.score > found.score) found = run;
    }
    return found;
  };
  Rectangle best{0, left, left, 0, 0};
  const auto take = [&](const Rectangle& found, View<i32> /*votes*/) {
    if (found.score > best.score) best = found;
    return found.right - best.right < round_to_int(kLongestFlatM / cell_m);
  };
  Sweep{left, rows, left, least(marks.columns(), left + kMostColumns - 2)}.run(group, add, close, take);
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
  const u32 cues = use_color ? kCues : kColor;
  const WallMarks marks = mark_walls(scratch, elevation, cues);
  device.for_each_group(elevation.columns(), [=] ROOMCUT_KERNEL(Group & group, u32 c) {
    if (wall[c] == kNone) return;
    const Facade facade = elevation.facade[wall[c]];
    const WallMarks own = marks.of(facade);
    const auto left = static_cast<i32>(c - facade.first_column);
    Rectangle best = trace_curtain(group, own, left, facade.rows, elevation.cell_m);
    for (u32 cue = 0; cue < cues && best.score < kCurtainBonus; ++cue) {
      const Rectangle found =
          trace_outline(group, own, left, facade.rows, elevation.cell_m, static_cast<Cue>(cue));
      if (found.score > best.score) best = found;
    }
    group.once([&] { traced.set(c, best); });
  });
  return traced;
}

}  // namespace roomcut::ROOMCUT_TARGET
