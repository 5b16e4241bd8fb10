#include "kernels/pixels/tracking.hpp"

#include "kernels/core/key_table.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// A turning camera shifts its image. Shifts are tried two cells apart, up to 4 degrees each way for a Kinect.
constexpr u32 kShiftsASide = 11;
constexpr i32 kShiftStep = 2;
constexpr u32 kProbeStride = 5;
/// With less of the image at its last depth, the frame shows another scene.
constexpr float kLeastUnchanged = 0.5F;
/// Something nearer may hide all but this share of the scene, if nearly all that still shows is unchanged.
constexpr float kLeastShowing = 0.2F;
constexpr float kLeastShowingUnchanged = 0.9F;
/// What hides even more is taken for another scene, unless it is as near as a hand.
constexpr float kArmsReachM = 0.75F;
/// The scene is awaited for this long.
constexpr u32 kMostFramesObscured = 30;
/// An object that has merged with another or gone can take its id back for this long.
constexpr u32 kFramesRemembered = 15;

ROOMCUT_HD bool unchanged(float z, float before) { return fabsf(z - before) < 0.06F * z; }

struct Shift {
  i32 columns, rows;

  ROOMCUT_HD static Shift numbered(u32 number) {
    const auto along = [](u32 place) {
      return (static_cast<i32>(place) - static_cast<i32>(kShiftsASide / 2)) * kShiftStep;
    };
    return {along(number % kShiftsASide), along(number / kShiftsASide)};
  }
  /// Where a cell was in the last frame; kNone if outside.
  ROOMCUT_HD u32 source(CellGrid grid, u32 column, u32 row) const {
    column += static_cast<u32>(columns);
    row += static_cast<u32>(rows);
    return column < grid.columns && row < grid.rows ? row * grid.columns + column : kNone;
  }
};

/// How well each shift fits, in the high half, over the shift's number; the best of them.
View<u64> find_shift(Arena& arena, const PixelCells& cells, View<Trace> traces) {
  Device& device = arena.device();
  const CellGrid grid = cells.grid;
  const auto best = arena.filled<u64>(1);
  Arena scratch(device);
  // The probes' depths, and the last frame's in a sheet for each shift of columns and phase of rows. A shift
  // then compares two runs of memory. The sheets have a margin of rows above and below.
  constexpr u32 kMargin = (kShiftsASide / 2 * kShiftStep + kProbeStride - 1) / kProbeStride;
  const u32 columns = (grid.columns + kProbeStride - 1) / kProbeStride;
  const u32 rows = (grid.rows + kProbeStride - 1) / kProbeStride;
  const u32 sheet_rows = rows + 2 * kMargin;
  const auto now = scratch.make<float>(std::size_t{columns} * rows);
  const auto before = scratch.make<float>(std::size_t{columns} * sheet_rows * kProbeStride * kShiftsASide);
  for_each_pixel(device, columns, rows, [=] ROOMCUT_KERNEL(Pixel at) {
    now.set(at.index, cells.point[(at.row * grid.columns + at.column) * kProbeStride].z);
  });
  for_each_pixel(device, columns, sheet_rows * kProbeStride * kShiftsASide, [=] ROOMCUT_KERNEL(Pixel at) {
    const u32 sheet = at.row / sheet_rows;
    const Shift shift{Shift::numbered(sheet / kProbeStride).columns, static_cast<i32>(sheet % kProbeStride)};
    const u32 source =
        shift.source(grid, at.column * kProbeStride, (at.row % sheet_rows - kMargin) * kProbeStride);
    before.set(at.index, source == kNone ? 0 : traces[source].z);
  });
  device.for_each_group(kShiftsASide * kShiftsASide, [=] ROOMCUT_KERNEL(Group & group, u32 number) {
    const u32 down = kMargin * kProbeStride + static_cast<u32>(Shift::numbered(number).rows);
    const u32 sheet = number % kShiftsASide * kProbeStride + down % kProbeStride;
    const std::size_t first = std::size_t{sheet * sheet_rows + down / kProbeStride} * columns;
    // Valid probes in the low half, unchanged ones in the high.
    const i32 both = group.sum(now.count(), [&](u32 i) {
      return (now[i] > 0 ? 1 : 0) + (unchanged(now[i], before[first + i]) ? 1 << 16 : 0);
    });
    const float share = static_cast<float>(both >> 16) / static_cast<float>(greatest(both & 0xFFFF, 1));
    group.once([&] { best.atomic_max(0, pack(ordered(share), number)); });
  });
  return best;
}

/// How much of the last scene is missing or behind something nearer.
enum class Hidden : u8 { kLittle, kMost, kAll };

/// `kLittle` also if what still shows is another scene.
ROOMCUT_KERNEL Hidden how_hidden(Group& group, const PixelCells& cells, View<Trace> traces, Shift shift) {
  const CellGrid grid = cells.grid;
  const u32 columns = (grid.columns + kProbeStride - 1) / kProbeStride;
  const auto count_if = [&](const auto& test) {
    return static_cast<float>(
        group.sum(columns * ((grid.rows + kProbeStride - 1) / kProbeStride), [&](u32 i) {
          const u32 column = i % columns * kProbeStride;
          const u32 row = i / columns * kProbeStride;
          const u32 source = shift.source(grid, column, row);
          const float before = source == kNone ? 0 : traces[source].z;
          return before > 0 && test(cells.point[row * grid.columns + column].z, before) ? 1 : 0;
        }));
  };
  const auto hides = [](float z, float before) { return z < before && !unchanged(z, before); };
  const float known = count_if([](float, float) { return true; });
  const float showing = known - count_if(hides);
  if (showing >= kLeastUnchanged * known) return Hidden::kLittle;
  const float same = count_if([](float z, float before) { return unchanged(z, before); });
  if (same >= greatest(kLeastShowing * known, kLeastShowingUnchanged * showing)) return Hidden::kMost;
  const float covered = count_if([&](float z, float before) { return z < kArmsReachM && hides(z, before); });
  return known - covered < kLeastShowing * known ? Hidden::kAll : Hidden::kLittle;
}

/// For each object, the id that covers most of it, if it is also the object that covers most of that id.
Span<u32> inherit_ids(Arena& arena, CellGrid grid, View<u32> of_cell, View<Trace> traces, Span<u64> heir) {
  Device& device = arena.device();
  const auto ids = arena.make<u32>(kMostObjects);
  Arena scratch(device);
  const u32 columns = (grid.columns + 1) / 2;
  const u32 voters = columns * ((grid.rows + 1) / 2);
  const KeyTable pairs = KeyTable::with_room(scratch, voters);
  const auto votes = scratch.filled<u32>(pairs.slots());
  device.sum_by(voters, votes, [=] ROOMCUT_KERNEL(u32 v, Adder<u32> add) {
    const u32 c = 2 * (v / columns * grid.columns + v % columns);
    if (of_cell[c] == kNone || traces[c].id == 0) return;
    const u32 slot = pairs.insert(pack(of_cell[c], traces[c].id));
    if (slot != kNone) add(slot, 1);
  });
  const auto wish = scratch.filled<u64>(kMostObjects);
  device.for_each(pairs.slots(), [=] ROOMCUT_KERNEL(u32 s) {
    if (votes[s] != 0) wish.atomic_max(high_of(pairs.keys[s]), pack(votes[s], low_of(pairs.keys[s])));
  });
  device.for_each(kMostObjects, [=] ROOMCUT_KERNEL(u32 o) {
    if (wish[o] != 0) heir.atomic_max(low_of(wish[o]), pack(high_of(wish[o]), o));
  });
  device.for_each(kMostObjects, [=] ROOMCUT_KERNEL(u32 o) {
    const u32 id = low_of(wish[o]);
    ids.set(o, id != 0 && low_of(heir[id]) == o ? id : 0);
  });
  return ids;
}

}  // namespace

Recall recall_last_frame(Arena& arena, const PixelCells& cells, const Past& past, bool follows) {
  const CellGrid grid = cells.grid;
  const auto continues = arena.filled<u32>(1);
  const auto obscured = arena.filled<u32>(1);
  if (!follows) return {arena.filled<Trace>(grid.count()), continues, obscured};

  const auto traces = arena.make<Trace>(grid.count());
  const auto best = find_shift(arena, cells, past.traces);
  arena.device().for_each_group(1, [=] ROOMCUT_KERNEL(Group & group, u32) {
    const Hidden hidden = how_hidden(group, cells, past.traces, Shift::numbered(low_of(best[0])));
    const bool awaited = hidden != Hidden::kLittle && past.frames_obscured[0] < kMostFramesObscured;
    const bool same_scene = from_ordered(high_of(best[0])) >= kLeastUnchanged || hidden == Hidden::kMost;
    group.once([&] {
      continues.set(0, same_scene || awaited ? 1 : 0);
      obscured.set(0, awaited ? past.frames_obscured[0] + 1 : 0);
    });
  });
  for_each_pixel(arena.device(), grid.columns, grid.rows, [=] ROOMCUT_KERNEL(Pixel at) {
    const u32 source = Shift::numbered(low_of(best[0])).source(grid, at.column, at.row);
    const bool same =
        continues[0] != 0 && source != kNone && unchanged(cells.point[at.index].z, past.traces[source].z);
    traces.set(at.index, same ? past.traces[source] : Trace{});
  });
  return {traces, continues, obscured};
}

View<u32> name_objects(Arena& arena, const PixelCells& cells, View<u32> of_cell, View<u8> structure,
                       View<u32> total, const Recall& recall, const Past& past) {
  Device& device = arena.device();
  Arena scratch(device);
  const auto heir = scratch.filled<u64>(kLastId + 1);
  const auto ids = inherit_ids(arena, cells.grid, of_cell, recall.traces, heir);

  // Of twice as many ids as there can be objects, enough are free.
  const auto after = scratch.make<u32>(1);
  device.for_each(1,
                  [=] ROOMCUT_KERNEL(u32) { after.set(0, recall.continues[0] != 0 ? past.last_id[0] : 0); });
  const auto nth_id = [=] ROOMCUT_KERNEL(u32 n) { return (after[0] + n) % kLastId + 1; };
  const Ranges free =
      lay_out(scratch, 2 * kMostObjects, [=] ROOMCUT_KERNEL(u32 n) { return heir[nth_id(n)] == 0; });
  const Ranges unnamed =
      lay_out(scratch, kMostObjects, [=] ROOMCUT_KERNEL(u32 o) { return o < total[0] && ids[o] == 0; });
  const auto fresh = scratch.make<u32>(std::size_t{2} * kMostObjects);
  device.for_each(fresh.count(), [=] ROOMCUT_KERNEL(u32 n) {
    if (free.size(n) != 0) fresh.set(free.begin(n), nth_id(n));
  });
  device.for_each(kMostObjects, [=] ROOMCUT_KERNEL(u32 o) {
    if (unnamed.size(o) != 0) ids.set(o, fresh[unnamed.begin(o)]);
    const u32 named = unnamed.begin(kMostObjects);
    if (o == 0) past.last_id.set(0, named == 0 ? after[0] : fresh[named - 1]);
  });

  device.for_each(cells.grid.count(), [=] ROOMCUT_KERNEL(u32 c) {
    if (c == 0) past.frames_obscured.set(0, recall.frames_obscured[0]);
    if (recall.frames_obscured[0] != 0) return;
    const u32 object = of_cell[c];
    const Trace old = recall.traces[c];
    const bool lost = old.id != 0 && heir[old.id] == 0 && old.frames_lost < kFramesRemembered;
    const u32 id = lost ? old.id : object == kNone ? 0 : ids[object];
    past.traces.set(
        c, {cells.point[c].z, static_cast<std::uint16_t>(id), object == kNone ? u8{0} : structure[object],
            static_cast<u8>(lost ? old.frames_lost + 1 : 0)});
  });
  return ids;
}

}  // namespace roomcut::ROOMCUT_TARGET
