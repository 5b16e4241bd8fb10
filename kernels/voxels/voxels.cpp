#include "kernels/voxels/voxels.hpp"

#include <cmath>

#include "roomcut/error.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Sums of steps hold 16 million points a voxel. Beyond that they wrap, and the mean is still some place in
// it.
constexpr i32 kStepBits = 8;
static_assert(1 << kStepBits == kStepsPerVoxel);
// A point's slot and bit share 32 bits.
constexpr u32 kMaxSlots = (1U << 26) - 1;
// The lists of up to 26 neighbours a voxel are indexed with 32 bits.
constexpr u32 kMaxVoxels = 160'000'000;
// A slot in the box of bricks costs about as much time as hashing one point, and 16 bytes.
constexpr double kPointsPerBoxSlot = 8;
constexpr double kFreeBoxSlots = 1 << 15;
constexpr double kMostBoxSlots = 1 << 22;

/// Places points in steps from the grid's low corner, 31 bits an axis.
struct Grid {
  static constexpr u32 kReach = 1 << 30;
  static constexpr u32 kBrickBits = kStepBits + 2;

  Vec3d origin;
  double steps_per_m;

  /// What takes a point that is scaled to steps to its steps from the corner.
  Vec3d shift() const { return Vec3d{kReach, kReach, kReach} - origin * steps_per_m; }

  /// Beyond the grid, a point is put on its rim.
  ROOMCUT_HD static Triple<u32> whole(Vec3d steps) {
    const auto one = [](double value) { return static_cast<i32>(clamped(value, 0., 2. * kReach - 1)); };
    return Vec3i{one(steps.x), one(steps.y), one(steps.z)}.as<u32>();
  }
  /// With two bricks to spare, for neighbours.
  ROOMCUT_HD static bool holds(Triple<u32> at) {
    constexpr u32 kRim = 2 << kBrickBits;
    return greatest(greatest(at.x - kRim, at.y - kRim), at.z - kRim) < 2 * (kReach - kRim);
  }
  ROOMCUT_HD static Vec3i brick_of(Triple<u32> at) {
    constexpr i32 kMiddle = kReach >> kBrickBits;
    return Triple<u32>{at.x >> kBrickBits, at.y >> kBrickBits, at.z >> kBrickBits}.as<i32>() -
           Vec3i{kMiddle, kMiddle, kMiddle};
  }
  ROOMCUT_HD static u32 bit_of(Triple<u32> at) {
    return Bricks::bit_of(Triple<u32>{at.x >> kStepBits, at.y >> kStepBits, at.z >> kStepBits}.as<i32>());
  }
};

struct Census {
  using Word = u64;
  u64 invalid_points, bricks, hashed_bricks, voxels;
  u64 shadows, squared_shadows;
};

/// How many of the 16 places a brick's voxels cover, seen along the axis that shows most. Unlike
/// their number, this does not grow with a surface's thickness.
ROOMCUT_HD u32 shadow_of(u64 mask) {
  const auto along = [mask](u32 pitch, u64 layer) {
    return count_bits((mask | mask >> pitch | mask >> 2 * pitch | mask >> 3 * pitch) & layer);
  };
  return greatest(greatest(along(1, Bricks::kLayerX), along(4, Bricks::kLayerY)), along(16, Bricks::kLayerZ));
}

/// Sums of 32 bits, two to a word.
struct PointSums {
  using Word = u64;
  u64 x_z, y_points;
  u64 red_blue, green;

  ROOMCUT_HD static PointSums of(u32 steps, Triple<u8> color) {
    constexpr u64 kLowBytes = pack(255, 255);
    const u64 spread = u64{steps} << 16 | (steps & 0xFFFFU);
    return {spread & kLowBytes, spread >> 8 & kLowBytes, pack(color.z, color.x), color.y};
  }
  ROOMCUT_HD u32 points() const { return high_of(y_points); }
  ROOMCUT_HD Triple<u32> steps() const { return {low_of(x_z), low_of(y_points), high_of(x_z)}; }
  ROOMCUT_HD Triple<u32> color() const { return {low_of(red_blue), low_of(green), high_of(red_blue)}; }
};

/// The origin is near most of the points, and a whole number of coarse steps from the anchor.
Grid lay_grid(Vec3d anchor, Vec3d middle, double size_m) {
  const double pitch = 3072 * size_m;
  const Vec3d steps = (middle - anchor) * (1 / pitch);
  return {anchor + Vec3d{std::round(steps.x), std::round(steps.y), std::round(steps.z)} * pitch,
          kStepsPerVoxel / size_m};
}

/// A table, but for its `others`, whose box holds the survey's; or that has none, if that would not repay.
BrickTable box_of(const Survey& survey, Grid grid, u32 points) {
  const auto brick_at = [&](double side) {
    return Grid::brick_of(
        Grid::whole((survey.anchor + survey.size_m * side) * grid.steps_per_m + grid.shift()));
  };
  const Vec3i low = brick_at(-0.5) - Vec3i{1, 1, 1};
  const Vec3i size = brick_at(0.5) + Vec3i{2, 2, 2} - low;
  const double most = least(points / kPointsPerBoxSlot + kFreeBoxSlots, kMostBoxSlots);
  const bool repays = survey.size_m.x > 0 && 1. * size.x * size.y * size.z <= most;
  return {low, repays ? size.as<u32>() : Triple<u32>{}, {}};
}

/// Marks each point's voxel, and leaves its slot and bit in `place`, and its steps within it and a 1 in the
/// bytes of `inside`. A run of points is placed first, which vectorises, and then looked up.
void mark_voxels(Device& device, const Points& points, Grid grid, BrickTable table, Span<u64> masks,
                 Span<u32> place, Span<u32> inside, Span<Census> census) {
  constexpr u32 kRun = Group::kScratchWords / 4;
  Points in_steps = points;
  const auto& [x, y, z] = points.to_room;
  in_steps.to_room = {x * grid.steps_per_m, y * grid.steps_per_m, z * grid.steps_per_m};
  const Vec3d shift = grid.shift();
  device.for_each_group((points.count + kRun - 1) / kRun, [=] ROOMCUT_KERNEL(Group & group, u32 run) {
    const std::size_t first = std::size_t{run} * kRun;
    const u32 count = least(kRun, in_steps.count - run * kRun);
    const auto noted = group.scratch();
    in_steps.with_placed([&](const auto& placed) {
      group.for_each(count, [&](u32 k) {
        const Vec3i at = Grid::whole(placed(first + k) + shift).template as<i32>();
        noted.set(k, at.x);
        noted.set(kRun + k, at.y);
        noted.set(2 * kRun + k, at.z);
      });
    });
    const auto steps_of = [&](u32 k) {
      return Vec3i{noted[k], noted[kRun + k], noted[2 * kRun + k]}.as<u32>();
    };
    group.for_each(count, [&](u32 k) {
      const auto at = steps_of(k);
      const u32 slot = table.slot_in_box(Grid::brick_of(at));
      place.set(first + k, slot << 6 | Grid::bit_of(at) | (0U - u32{slot == kNone || !Grid::holds(at)}));
      inside.set(first + k,
                 at.x % kStepsPerVoxel | at.y % kStepsPerVoxel << 8 | at.z % kStepsPerVoxel << 16 | 1U << 24);
    });
    const i32 invalid = group.sum(count, [&](u32 k) {
      u32 found = place[first + k];
      if (found == kNone) {
        const auto at = steps_of(k);
        if (!Grid::holds(at)) return within(points.placed(run * kRun + k), HUGE_VAL) ? 0 : 1;
        const u32 slot = table.after_box(table.others.insert(cell_key(Grid::brick_of(at))));
        if (slot == kNone) return 0;
        place.set(first + k, found = slot << 6 | Grid::bit_of(at));
      }
      masks.atomic_or(found >> 6, u64{1} << found % 64);
      return 0;
    });
    if (invalid != 0) group.once([&] { census.atomic_sum(0, {static_cast<u64>(invalid), 0, 0, 0, 0, 0}); });
  });
}

Bricks number_bricks(Arena& arena, BrickTable table, View<u64> masks, u32 count) {
  Device& device = arena.device();
  Arena scratch(device);
  const auto slot = arena.make<u32>(count);
  const auto first = arena.make<u32>(table.slots());
  const auto keys = scratch.make<u64>(count);
  const Ranges used = lay_out(scratch, table.slots(), [=] ROOMCUT_KERNEL(u32 s) { return masks[s] != 0; });
  device.for_each(table.slots(), [=] ROOMCUT_KERNEL(u32 s) {
    if (masks[s] == 0) return;
    keys.set(used.begin(s), cell_key(table.brick_in(s)));
    slot.set(used.begin(s), s);
  });
  device.sort_pairs(keys, slot, kCellKeyBits);
  const Ranges voxels =
      lay_out(scratch, count, [=] ROOMCUT_KERNEL(u32 b) { return count_bits(masks[slot[b]]); });
  device.for_each(count, [=] ROOMCUT_KERNEL(u32 b) { first.set(slot[b], voxels.begin(b)); });
  return {table, masks, first, slot};
}

Bricks find_bricks(Arena& arena, const Points& points, const Survey& survey, Grid grid, Span<u32> place,
                   Span<u32> inside, Census& found) {
  Device& device = arena.device();
  constexpr double kMostRoom = (kMaxSlots - kMostBoxSlots) / 1.501;
  BrickTable table = box_of(survey, grid, points.count);
  const double brick_m = 4 * kStepsPerVoxel / grid.steps_per_m;
  const double expected = least<double>(survey.area_m2 / (brick_m * brick_m), points.count);
  // Three times the room keeps the probe runs of later lookups, most of which miss, short.
  for (double room = (table.boxed() != 0 ? 1 : 3) * expected + 1024;; room *= 8) {
    Arena attempt(device);
    table.others = KeyTable::with_room(attempt, static_cast<std::size_t>(least(room, kMostRoom)));
    const auto masks = attempt.filled<u64>(table.slots());
    const auto census = attempt.filled<Census>(1);
    mark_voxels(device, points, grid, table, masks, place, inside, census);
    device.sum_by(table.slots(), census, [=] ROOMCUT_KERNEL(u32 s, Adder<Census> add) {
      if (masks[s] == 0) return;
      const u32 seen = shadow_of(masks[s]);
      const u64 shadow = seen > 1 ? seen : 0;
      add(0, {0, 1, s >= table.boxed() ? 1U : 0, count_bits(masks[s]), shadow, shadow * shadow});
    });
    fetch(device, census, &found);
    const bool fits = download_last(device, table.others.overflowed) == 0 &&
                      4 * found.hashed_bricks <= u64{3} * table.others.slots();
    if (found.voxels > kMaxVoxels || (!fits && room >= kMostRoom)) {
      throw Error(
          "the scan needs over 160 million voxels or 47 million blocks of them; choose a larger voxel or cut "
          "it into tiles");
    }
    if (!fits) continue;
    if (found.hashed_bricks == 0) table.others = {};
    arena.adopt(attempt);
    return number_bricks(arena, table, masks, static_cast<u32>(found.bricks));
  }
}

}  // namespace

Voxels voxelize(Arena& arena, const Points& points, const Survey& survey, double size_m,
                PointStorage storage) {
  Device& device = arena.device();
  const Grid grid = lay_grid(survey.anchor, points.middle, size_m);
  const auto of_point = storage.of_point.empty() ? arena.make<u32>(points.count) : storage.of_point;
  const auto inside = storage.steps.empty() ? arena.make<u32>(points.count) : storage.steps;
  Arena scratch(device);
  Census census{};
  const Bricks bricks = find_bricks(arena, points, survey, grid, of_point, inside, census);
  const auto count = static_cast<u32>(census.voxels);

  const auto brick = arena.make<u32>(count);
  const auto position = arena.make<Vec3>(count);
  const auto color = arena.make<Triple<u8>>(count);
  const auto point_count = arena.make<u32>(count);
  const auto sums = scratch.filled<PointSums>(count);
  device.sum_by(points.count, sums, [=] ROOMCUT_KERNEL(u32 i, Adder<PointSums> add) {
    const u32 place = of_point[i];
    if (place == kNone) return;
    const u32 voxel = bricks.voxel_at(place >> 6, place & 63);
    add(voxel, PointSums::of(inside[i], points.color(i)));
    of_point.set(i, voxel);
  });

  const auto size = static_cast<float>(size_m);
  device.for_each(bricks.slot.count(), [=] ROOMCUT_KERNEL(u32 b) {
    const u32 slot = bricks.slot[b];
    const Vec3i corner = bricks.table.brick_in(slot) * 4;
    u32 v = bricks.first_in_slot[slot];
    for (u64 left = bricks.mask_in_slot[slot]; left != 0; left &= left - 1, ++v) {
      const u32 bit = count_bits(below_lowest_bit(left));
      const PointSums sum = sums[v];
      const float share = 1 / static_cast<float>(sum.points());
      const Vec3 mean = (sum.steps().as<float>() * share + Vec3{0.5F, 0.5F, 0.5F}) * (1.F / kStepsPerVoxel);
      brick.set(v, b << 6 | bit);
      position.set(v, ((corner + Bricks::place_of(bit)).as<float>() + mean) * size);
      color.set(v, round_to_int(sum.color().as<float>() * share).as<u8>());
      point_count.set(v, sum.points());
    }
  });
  const float fill =
      static_cast<float>(census.squared_shadows) / static_cast<float>(greatest<u64>(census.shadows, 1));
  return {count,       points.count - static_cast<u32>(census.invalid_points),
          fill,        size,
          grid.origin, bricks,
          of_point,    inside,
          brick,       position,
          color,       point_count};
}

}  // namespace roomcut::ROOMCUT_TARGET
