#include "kernels/slices/frame.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Enough for the mean to be within about 2%.
constexpr u32 kProbes = 256;
constexpr u32 kNearest = 6;
// The eight bricks nearest to a point hold all that lies within two voxels of it.
constexpr u32 kBricksAround = 8;
constexpr float kReachVoxels = 2;
constexpr u32 kReachSteps = 1U << 16;
// A denser scan is sliced as if it had this spacing: finer slices show only its noise, at more cost.
constexpr float kLeastSpacingGrains = 0.4F;

/// For each brick, the probes that are near it, as a chain of numbers: eight times the probe, plus a corner.
struct Probes {
  Span<Vec3> position;
  Span<u32> first, next;
};

Probes place_probes(Arena& arena, const Points& points, const Voxels& voxels) {
  const u32 count = least(kProbes, points.count);
  const Probes probes{arena.make<Vec3>(count), arena.filled<u32>(voxels.bricks.slot.size(), kNone),
                      arena.make<u32>(std::size_t{count} * kBricksAround)};
  const u32 stride = points.count / greatest(count, 1U);
  arena.device().for_each(probes.next.count(), [=] ROOMCUT_KERNEL(u32 entry) {
    const u32 probe = entry / kBricksAround;
    const u32 i = probe * stride + scaled_to(scrambled(probe), stride);
    if (voxels.of_point[i] == kNone) return;
    const auto position = (points.placed(i) - voxels.origin).as<float>();
    if (entry % kBricksAround == 0) probes.position.set(probe, position);
    const Vec3i brick = floor_to_int(position * (0.25F / voxels.size_m) - Vec3{0.5F, 0.5F, 0.5F}) +
                        Triple<u32>{entry & 1, entry >> 1 & 1, entry >> 2 & 1}.as<i32>();
    const u32 slot = voxels.bricks.find(brick);
    if (slot == kNone) return;
    const u32 number = voxels.brick[voxels.bricks.first_in_slot[slot]] >> 6;
    u32 head = kNone;
    for (u32 seen = 0; (seen = probes.first.atomic_cas(number, head, entry)) != head;) head = seen;
    probes.next.set(entry, head);
  });
  return probes;
}

/// Enters a value in a rising list of the smallest. What it displaces moves down, so any order of arrival
/// leaves the same list.
ROOMCUT_KERNEL void keep_smallest(Span<u32> lists, u32 list, u32 value) {
  for (u32 at = list * kNearest; at < (list + 1) * kNearest;) {
    const u32 seen = lists.atomic_load(at);
    if (seen > value && lists.atomic_cas(at, seen, value) != seen) continue;
    value = greatest(value, seen);
    ++at;
  }
}

}  // namespace

View<float> measure_density(Arena& arena, const Points& points, const Voxels& voxels) {
  Device& device = arena.device();
  const auto density_m = arena.make<float>(1);
  Arena scratch(device);
  const Probes probes = place_probes(scratch, points, voxels);
  const auto nearest = scratch.filled<u32>(probes.position.size() * kNearest, kReachSteps);
  const float step_m = kReachVoxels * voxels.size_m / kReachSteps;
  device.for_each(points.count, [=] ROOMCUT_KERNEL(u32 i) {
    u32 entry = voxels.of_point[i] != kNone ? probes.first[voxels.brick[voxels.of_point[i]] >> 6] : kNone;
    if (entry == kNone) return;
    const auto position = (points.placed(i) - voxels.origin).as<float>();
    for (; entry != kNone; entry = probes.next[entry]) {
      const u32 probe = entry / kBricksAround;
      const auto steps = static_cast<u32>(round_to_int(length(position - probes.position[probe]) / step_m));
      if (steps != 0 && steps < nearest.atomic_load((probe + 1) * kNearest - 1))
        keep_smallest(nearest, probe, steps);
    }
  });
  const auto sums = scratch.filled<u32>(2);
  device.sum_by(nearest.count(), sums, [=] ROOMCUT_KERNEL(u32 i, Adder<u32> add) {
    if (nearest[i - i % kNearest] == kReachSteps) return;  // an invalid point, or a stray
    add(0, nearest[i]);
    add(1, 1);
  });
  device.for_each(1, [=] ROOMCUT_KERNEL(u32) {
    density_m.set(0, step_m * static_cast<float>(sums[0]) / static_cast<float>(greatest(sums[1], 1U)));
  });
  return density_m;
}

View<SliceFrame> lay_slice_frame(Arena& arena, const Scene& scene, Vec3 up, View<float> density_m,
                                 float grain_m, float slice_spacings) {
  Device& device = arena.device();
  const auto frame = arena.make<SliceFrame>(1);
  Arena scratch(device);
  const auto largest = scratch.filled<u64>(1);
  device.for_each(scene.regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    if (scene.shell.structure_of(scene.shell.surface[r]) == kFloor)
      largest.atomic_max(0, pack(scene.regions.voxels[r], r));
  });
  device.for_each(1, [=] ROOMCUT_KERNEL(u32) {
    const Fit ground = largest[0] != 0 ? scene.regions.fit[low_of(largest[0])] : Fit{{}, up, {}};
    const Vec3 z = facing(ground.normal, up);
    const Vec3 y = unit(cross(z, Vec3{1, 0, 0}));
    const float spacing_m = greatest(density_m[0], kLeastSpacingGrains * grain_m);
    frame.set(0, {.origin = scene.voxels.origin + ground.centre.as<double>(),
                  .axes = {cross(y, z), y, z},
                  .cell_m = SliceFrame::kCellSpacings * spacing_m,
                  .slice_m = slice_spacings * spacing_m,
                  .grain_m = grain_m});
  });
  return frame;
}

}  // namespace roomcut::ROOMCUT_TARGET
