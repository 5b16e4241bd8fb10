#include "kernels/slices/cells.hpp"

#include "roomcut/error.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Sums hold 16 million points a cell, as a voxel's do.
constexpr float kSteps = 256;
// What a level surface has at the least spacing, in slices of three spacings or more.
constexpr float kCellsPerGrain = 2;
// Half of the 26 neighbours; links are indexed with 32 bits.
constexpr u32 kForward = 13;
constexpr i32 kForwardRows = 4;
// Cells in order have their neighbours in order, so one element links this many and searches little.
constexpr u32 kLinkRun = 32;
constexpr u32 kMostCells = 200'000'000;

struct CellSums {
  using Word = u32;
  Triple<u32> steps;
  u32 points;
  Triple<u32> facing;
  u32 unused;  ///< fills one 32-byte vector
};

/// Gives each point of an object its cell's slot.
void mark_cells(Device& device, const Points& points, const PointLabels& labels, View<SliceFrame> frame,
                KeyTable table, Span<u32> slot_of_point) {
  device.for_each(points.count, [=] ROOMCUT_KERNEL(u32 i) {
    const auto object = static_cast<u32>(labels.object[i]);
    const bool sliced = object != 0 && labels.structure[i] == kOther;
    slot_of_point.set(
        i, sliced ? table.insert(Cells::key_of(object, floor_to_int(frame[0].from_placed(points.placed(i)))))
                  : kNone);
  });
}

void number_cells(Arena& arena, Ranges used, u32 objects, Cells& cells) {
  Device& device = arena.device();
  const KeyTable table = cells.table;
  const u32 count = cells.count;
  const auto in_slot = arena.make<u32>(table.slots());
  const auto keys = arena.filled<u64>(count + Cells::kRowCells, KeyTable::kEmpty);
  Arena scratch(device);
  const auto slot = scratch.make<u32>(count);
  device.for_each(table.slots(), [=] ROOMCUT_KERNEL(u32 s) {
    if (used.size(s) == 0) return;
    keys.set(used.begin(s), table.keys[s]);
    slot.set(used.begin(s), s);
  });
  device.sort_pairs(keys.slice(0, count), slot,
                    least(Cells::kPlaceBits + static_cast<u32>(std::bit_width(objects)), 64U));
  device.for_each(count, [=] ROOMCUT_KERNEL(u32 c) { in_slot.set(slot[c], c); });
  cells.in_slot = in_slot;
  cells.keys = keys;
}

Cells find_cells(Arena& arena, const Points& points, const PointLabels& labels, View<SliceFrame> frame,
                 double expected, u32 objects) {
  Device& device = arena.device();
  const auto slot_of_point = arena.make<u32>(points.count);
  for (double room = expected;; room *= 8) {
    Arena attempt(device);
    Arena scratch(device);
    Cells cells;
    const KeyTable table = cells.table =
        KeyTable::with_room(attempt, static_cast<std::size_t>(least<double>(room, points.count)));
    mark_cells(device, points, labels, frame, table, slot_of_point);
    const Ranges used = lay_out(scratch, table.slots(),
                                [=] ROOMCUT_KERNEL(u32 s) { return table.keys[s] != KeyTable::kEmpty; });
    fetch(device, frame, &cells.frame);
    fetch(device, used.total(), &cells.count);
    const bool overflowed = download_last(device, table.overflowed) != 0;
    if (cells.count > kMostCells)
      throw Error("the slices need over 200 million cells; make them thicker, or cut the scan into tiles");
    if (overflowed || u64{4} * cells.count > u64{3} * table.slots()) continue;
    arena.adopt(attempt);
    number_cells(arena, used, objects, cells);
    cells.slot_of_point = slot_of_point;
    return cells;
  }
}

View<Cell> measure_cells(Arena& arena, const Points& points, const Voxels& voxels, View<Normal> normals,
                         const PointLabels& labels, const Cells& cells) {
  Device& device = arena.device();
  const auto cell = arena.make<Cell>(cells.count);
  Arena scratch(device);
  const auto sums = scratch.filled<CellSums>(cells.count);
  const auto first = scratch.filled<u64>(cells.count, ~u64{0});
  device.sum_by(points.count, sums, [=] ROOMCUT_KERNEL(u32 i, Adder<CellSums> add) {
    const u32 c = cells.of_point(i);
    if (c == kNone) return;
    const Vec3 at = cells.frame.from_placed(points.placed(i));
    const Vec3 normal = normals[voxels.of_point[i]].direction;
    const float x = dot(normal, cells.frame.axes.x);
    const float y = dot(normal, cells.frame.axes.y);
    add(c, {floor_to_int((at - floor_to_int(at).as<float>()) * kSteps).as<u32>(), 1,
            round_to_int(Vec3{x * x, y * y, x * y} * (kSteps / 2)).as<u32>(), 0});
    first.atomic_min(c, pack(static_cast<u32>(labels.part[i]), i));
  });
  device.for_each(cells.count, [=] ROOMCUT_KERNEL(u32 c) {
    const u32 i = low_of(first[c]);
    const Vec3i place = floor_to_int(cells.frame.from_placed(points.placed(i)));
    const CellSums sum = sums[c];
    const float share = 1 / (kSteps * static_cast<float>(sum.points));
    cell.set(c, {place, place.as<float>() + sum.steps.as<float>() * share,
                 sum.facing.as<i32>().as<float>() * (2 * share), sum.points,
                 static_cast<u32>(labels.object[i]), high_of(first[c])});
  });
  return cell;
}

/// The first of the rising `keys` that is not under `key`. It is quickest a step or two past `near`.
ROOMCUT_KERNEL u32 seek_key(View<u64> keys, u32 near, u64 key) {
  u32 low = near != 0 && keys[near - 1] >= key ? 0 : near;
  for (u32 step = 0; step < 2; ++step) low += keys[low] < key ? 1 : 0;
  u32 high = low;
  for (u32 step = 1; keys[high] < key; step *= 2) {
    low = high + 1;
    high = least(high + step, keys.count() - 1);
  }
  while (low < high) {
    const u32 middle = (low + high) / 2;
    const bool under = keys[middle] < key;
    low = under ? middle + 1 : low;
    high = under ? high : middle;
  }
  return low;
}

/// Lists the neighbours that follow each cell, kForward places apart, and counts them.
void find_forward(Device& device, const Cells& cells, Span<u32> found, Span<u32> counts) {
  device.for_each((cells.count + kLinkRun - 1) / kLinkRun, [=] ROOMCUT_KERNEL(u32 run) {
    const u32 begin = run * kLinkRun;
    const u32 end = least(cells.count, begin + kLinkRun);
    // Each place is written before it is known to count, since nothing predicts which do.
    const auto offer = [&](u32 c, u32& count, u32 other, bool touches) {
      found.set(c * kForward + count, other);
      count += touches ? 1 : 0;
    };
    const auto wraps = [&](u32 c) { return ((cells.keys[c] + 1) & Cells::kAxisMask) < 2; };
    for (u32 c = begin; c < end; ++c) {
      u32 count = 0;
      if (!wraps(c)) offer(c, count, c + 1, cells.keys[c + 1] == cells.keys[c] + 1);
      for (u32 k = kForward + 1; wraps(c) && k <= 2 * kForward; ++k) {
        const u32 other = cells.beside(c, Triple<u32>{k % 3, k / 3 % 3, k / 9}.as<i32>() - Vec3i{1, 1, 1});
        offer(c, count, other, other != kNone);
      }
      counts.set(c, count);
    }
    for (i32 row = 0; row < kForwardRows; ++row) {
      const Vec3i step = row == 0 ? Vec3i{-1, 1, 0} : Vec3i{-1, row - 2, 1};
      for (u32 c = begin, at = begin; c < end; ++c) {
        if (wraps(c)) continue;
        const u64 first = Cells::key_of(cells.cell[c].object, cells.cell[c].place + step);
        at = seek_key(cells.keys, at, first);
        u32 count = counts[c];
        for (u32 k = 0; k < Cells::kRowCells; ++k)
          offer(c, count, at + k, cells.keys[at + k] < first + Cells::kRowCells);
        counts.set(c, count);
      }
    }
  });
}

void link_cells(Arena& arena, Cells& made) {
  Device& device = arena.device();
  const Cells cells = made;
  const auto degree = arena.filled<u32>(cells.count);
  Arena scratch(device);
  const auto found = scratch.make<u32>(std::size_t{cells.count} * kForward);
  const auto counts = scratch.make<u32>(cells.count);
  find_forward(device, cells, found, counts);
  const Ranges ranges = lay_out(scratch, cells.count, [=] ROOMCUT_KERNEL(u32 c) { return counts[c]; });
  const auto links = arena.make<Link>(ranges.download_total(device));
  device.sum_by(cells.count, degree, [=] ROOMCUT_KERNEL(u32 c, Adder<u32> add) {
    add(c, ranges.size(c));
    for (u32 k = 0; k < ranges.size(c); ++k) {
      const u32 other = found[c * kForward + k];
      links.set(ranges.begin(c) + k, {least(c, other), greatest(c, other)});
      add(other, 1);
    }
  });
  made.links = links;
  made.degree = degree;
}

}  // namespace

double expected_cells(const Voxels& voxels, float grain_m, float slice_spacings) {
  const double grains = static_cast<double>(squared(voxels.size_m / grain_m)) * voxels.count;
  return kCellsPerGrain * greatest(3.0 / slice_spacings, 1.0) * grains + 1024;
}

Cells slice_objects(Arena& arena, const Points& points, const Voxels& voxels, View<Normal> normals,
                    const PointLabels& labels, View<SliceFrame> frame, double expected) {
  Cells cells = find_cells(arena, points, labels, frame, expected, voxels.count);
  cells.cell = measure_cells(arena, points, voxels, normals, labels, cells);
  link_cells(arena, cells);
  return cells;
}

}  // namespace roomcut::ROOMCUT_TARGET
