#include "kernels/patches/marks.hpp"

#include "kernels/patches/color.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// An edge is a step, or a change of colour, across a cell, beyond what goes on over the next two cells: a
// wall that is warped or unevenly lit has none.
constexpr float kStepM = 0.003F;
constexpr float kSlopeWeight = 0.5F;
constexpr float kContrast = 0.2F;

// A fold is a ridge or a groove that runs upright over three cells or more.
constexpr float kFoldM = 0.005F;
/// A cell's marks are a bit for each kind. Those of folds stand for ridges, and this one for grooves.
constexpr u32 kGrooveBit = WallMarks::kKinds;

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

ROOMCUT_KERNEL u32 mark_cell(View<WallCell> cells, const Facade& facade, i32 x, i32 y, u32 cues) {
  const auto at = [&](i32 column, i32 row) {
    const u32 cell = facade.cell_at(column, row);
    return cell == kNone ? WallCell{} : cells[cell];
  };
  const auto across = [&](i32 step) { return at(x + step, y); };
  const auto upward = [&](i32 step) { return at(x, y + step); };
  const bool seen = at(x, y).voxels != 0;
  const bool seen_across = across(-1).voxels != 0 && across(1).voxels != 0;
  const bool seen_upward = upward(-1).voxels != 0 && upward(1).voxels != 0;
  u32 marks = u32{seen} << WallMarks::kSeen | u32{seen_across} << WallMarks::kSeenAcross |
              u32{seen_upward} << WallMarks::kSeenUpward;
  for (u32 cue = 0; cue < cues; ++cue) {
    if (seen_across) marks |= judge_edge(static_cast<Cue>(cue), across) << (WallMarks::kLeft + 4 * cue);
    if (seen_upward) marks |= judge_edge(static_cast<Cue>(cue), upward) << (WallMarks::kBottom + 4 * cue);
  }
  if (!seen || !seen_across) return marks;
  const float bend = 2 * at(x, y).relief_m() - across(-1).relief_m() - across(1).relief_m();
  const float lean = seen_upward ? fabsf(upward(1).relief_m() - upward(-1).relief_m()) : 0;
  if (fabsf(bend) > greatest(kFoldM, lean)) marks |= bend > 0 ? 1U << WallMarks::kFolded : 1U << kGrooveBit;
  return marks;
}

ROOMCUT_HD u64 in_threes(u64 mask) {
  const u64 middles = mask & mask >> 1 & mask << 1;
  return middles | middles << 1 | middles >> 1;
}

}  // namespace

WallMarks mark_walls(Arena& arena, const Elevation& elevation, u32 cues) {
  const auto masks = arena.make<u64>(elevation.wall.size() * WallMarks::kKinds);
  arena.device().for_each_group(elevation.columns(), [=] ROOMCUT_KERNEL(Group & group, u32 c) {
    if (elevation.wall[c] == kNone) return;
    const Facade facade = elevation.facade[elevation.wall[c]];
    const auto x = static_cast<i32>(c - facade.first_column);
    const auto rows = static_cast<u32>(facade.rows);
    const Span<i32> marks = group.scratch();
    group.for_each(rows, [&](u32 y) {
      marks.set(y, static_cast<i32>(mark_cell(elevation.cells, facade, x, static_cast<i32>(y), cues)));
    });
    const auto rows_with = [&](u32 bit) {
      u64 mask = 0;
      for (u64 y = 0; y < rows; ++y) mask |= static_cast<u64>(marks[y] >> bit & 1) << y;
      return mask;
    };
    group.for_each(WallMarks::kKinds, [&](u32 kind) {
      const u64 mask = rows_with(kind);
      masks.set(std::size_t{c} * WallMarks::kKinds + kind,
                kind == WallMarks::kFolded ? in_threes(mask) | in_threes(rows_with(kGrooveBit)) : mask);
    });
  });
  return {masks};
}

}  // namespace roomcut::ROOMCUT_TARGET
