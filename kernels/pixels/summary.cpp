#include "kernels/pixels/summary.hpp"

#include "kernels/pixels/facets.hpp"
#include "kernels/pixels/tracking.hpp"
#include "roomcut/labels.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

/// A box is tried at this many turns within a right angle.
constexpr u32 kTurns = 12;
/// One thread takes this many pixels of a row, and touches an object's totals once for each run in them.
constexpr u32 kStrip = Device::kStrip;

struct Mass {
  using Word = i64;
  i64 pixels;
  Triple<i64> sum;  ///< in Moments' units
};

/// A level direction; turn 0 is to the camera's right.
ROOMCUT_HD Vec3 turned(Vec3 up, u32 turn) {
  const Vec3 right = ground_axes(up).right;
  const float degrees = static_cast<float>(turn) * (90.F / kTurns);
  return right * cos_deg(degrees) + cross(up, right) * sin_deg(degrees);
}

/// Each id's place among those that the image has.
struct Slots {
  Ranges of_id;

  ROOMCUT_KERNEL u32 of(i32 id) const {
    const auto key = static_cast<u32>(id);
    return key != 0 && key <= kLastId && of_id.begin(key) < kMostObjects ? of_id.begin(key) : kNone;
  }
};

/// Calls `visit(row, first, end)` for each run of one object's pixels in a strip.
template <class Visit>
ROOMCUT_KERNEL void for_each_run(const PixelImage& image, View<i32> object, u32 strip, const Visit& visit) {
  const u32 strips = (image.width + kStrip - 1) / kStrip;
  const u32 row = strip / strips;
  const u32 start = row * image.width + strip % strips * kStrip;
  const u32 stop = least(start + kStrip, (row + 1) * image.width);
  for (u32 first = start, end = start; first < stop; first = end) {
    while (end < stop && object[end] == object[first]) ++end;
    visit(row, first, end);
  }
}

u32 count_strips(const PixelImage& image) { return (image.width + kStrip - 1) / kStrip * image.height; }

/// From a sparse lattice of pixels: each object's plane, and the turn of the box with the least footprint.
void orient_objects(Device& device, const PixelImage& image, PixelLabels labels, View<Stance> stance,
                    Slots slots, View<u32> kinds, Span<ObjectSummary> objects) {
  Arena scratch(device);
  const u32 stride = 2 * CellGrid::over(image.width, image.height, image.focal).side;
  const u32 columns = (image.width + stride - 1) / stride;
  const auto directions = scratch.make<Vec3>(std::size_t{2} * kTurns);
  device.for_each(directions.count(), [=] ROOMCUT_KERNEL(u32 d) {
    const Vec3 side = turned(stance[0].up, d / 2);
    directions.set(d, d % 2 == 0 ? side : cross(stance[0].up, side));
  });
  const auto moments = scratch.filled<Moments>(kMostObjects);
  const Bounds spans = Bounds::make(scratch, directions.size() * kMostObjects);
  device.sum_by(columns * ((image.height + stride - 1) / stride), moments,
                [=] ROOMCUT_KERNEL(u32 s, Adder<Moments> add) {
                  const u32 i = (s / columns * image.width + s % columns) * stride;
                  const u32 slot = slots.of(labels.object[i]);
                  if (slot == kNone) return;
                  add(slot, moments_of(image.point(i)));
                  if (labels.structure[i] == kWall) return;
                  for (u32 d = 0; d < 2 * kTurns; ++d)
                    spans.include(2 * kTurns * slot + d, dot(image.point(i), directions[d]));
                });
  device.for_each(kLastId + 1, [=] ROOMCUT_KERNEL(u32 id) {
    const u32 slot = kinds[id] == 0 ? kNone : slots.of(static_cast<i32>(id));
    if (slot == kNone) return;
    const Vec3 up = stance[0].up;
    ObjectSummary object{};
    object.id = id;
    object.structure = kinds[id] - 1;
    object.normal = object.structure == kWall ? ground_axes(up).forward : up;
    object.side = directions[0];
    if (moments[slot].count >= 3) {
      object.normal = moments[slot].fit().normal;
      float least_m2 = squared(4 * kFarthestM);
      for (u32 d = 0; d < 2 * kTurns; d += 2) {
        const float area_m2 = spans[2 * kTurns * slot + d].size() * spans[2 * kTurns * slot + d + 1].size();
        if (area_m2 < least_m2) object.side = directions[d];
        least_m2 = least(least_m2, area_m2);
      }
      if (object.structure == kWall && fabsf(dot(up, object.normal)) < 0.9F)
        object.side = unit(cross(up, object.normal));
    }
    objects.set(slot, object);
  });
}

}  // namespace

Tally tally_pixels(Arena& arena, const DepthImage& image, PixelLabels labels) {
  const auto valid_pixels = arena.filled<u32>(1);
  const auto floor_object = arena.filled<i32>(1);
  arena.device().for_each_group(image.height, [=] ROOMCUT_KERNEL(Group & group, u32 row) {
    const std::size_t first = std::size_t{row} * image.width;
    const i32 valid = group.sum(image.width, [&](u32 i) { return image.z[first + i] > 0 ? 1 : 0; });
    const i32 floor = group.max(image.width, 0, [&](u32 i) {
      return labels.object[first + i] * (labels.structure[first + i] == kFloor ? 1 : 0);
    });
    group.once([&] {
      valid_pixels.atomic_sum(0, static_cast<u32>(valid));
      floor_object.atomic_max(0, floor);
    });
  });
  return {valid_pixels, floor_object};
}

Summaries summarise_objects(Arena& arena, const PixelImage& image, PixelLabels labels, View<Stance> stance) {
  Device& device = arena.device();
  const auto objects = arena.filled<ObjectSummary>(kMostObjects);
  Arena scratch(device);
  const auto kinds = scratch.filled<u32>(kLastId + 1);  // each id's structure + 1
  device.for_each(count_strips(image), [=] ROOMCUT_KERNEL(u32 strip) {
    for_each_run(image, labels.object, strip, [&](u32, u32 first, u32) {
      const auto id = static_cast<u32>(labels.object[first]);
      if (id != 0 && id <= kLastId) kinds.atomic_max(id, labels.structure[first] + 1U);
    });
  });
  const Slots slots{lay_out(arena, kLastId + 1, [=] ROOMCUT_KERNEL(u32 id) { return kinds[id] != 0; })};
  orient_objects(device, image, labels, stance, slots, kinds, objects);

  const auto masses = scratch.filled<Mass>(kMostObjects);
  const Bounds extents = Bounds::make(scratch, std::size_t{5} * kMostObjects);
  device.sum_by(count_strips(image), masses, [=] ROOMCUT_KERNEL(u32 strip, Adder<Mass> add) {
    for_each_run(image, labels.object, strip, [&](u32 row, u32 first, u32 end) {
      const u32 slot = slots.of(labels.object[first]);
      if (slot == kNone) return;
      const Vec3 up = stance[0].up;
      const Vec3 side = objects[slot].side;
      const Vec3 other = cross(up, side);
      // Integers, whose minima and sums the compiler may take in any order.
      constexpr i32 kFar = 1 << 30;
      Vec3i low{kFar, kFar, kFar};
      Vec3i high = -low;
      Vec3i sum{0, 0, 0};
      for (std::size_t i = first; i < end; ++i) {
        const Vec3 p = image.point(i) * Moments::kUnitsPerMetre;
        const auto q = Vec3{dot(p, side), dot(p, other), dot(p, up)}.as<i32>();
        low = {least(low.x, q.x), least(low.y, q.y), least(low.z, q.z)};
        high = {greatest(high.x, q.x), greatest(high.y, q.y), greatest(high.z, q.z)};
        sum = sum + p.as<i32>();
      }
      add(slot, {end - first, sum.as<i64>()});
      const auto widen = [&](u32 axis, i32 from, i32 to) {
        extents.include(5 * slot + axis, Interval{static_cast<float>(from - 1) / Moments::kUnitsPerMetre,
                                                  static_cast<float>(to + 1) / Moments::kUnitsPerMetre});
      };
      widen(0, low.x, high.x);
      widen(1, low.y, high.y);
      widen(2, low.z, high.z);
      extents.include(5 * slot + 3, Interval{static_cast<float>(first - row * image.width),
                                             static_cast<float>(end - 1 - row * image.width)});
      extents.include(5 * slot + 4, static_cast<float>(row));
    });
  });
  device.for_each({slots.of_id.total(), kMostObjects}, [=] ROOMCUT_KERNEL(u32 slot) {
    ObjectSummary object = objects[slot];
    object.pixels = static_cast<u32>(masses[slot].pixels);
    object.centroid =
        masses[slot].sum.as<float>() * (1 / (Moments::kUnitsPerMetre * static_cast<float>(object.pixels)));
    object.normal = facing(object.normal, -object.centroid);
    for (u32 axis = 0; axis < 5; ++axis) object.extent[axis] = extents[5 * slot + axis];
    objects.set(slot, object);
  });
  return {objects, slots.of_id.total()};
}

}  // namespace roomcut::ROOMCUT_TARGET
