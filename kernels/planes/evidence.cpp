#include "kernels/planes/evidence.hpp"

#include "kernels/voxels/rays.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// About a sheet of paper. Smaller regions tell nothing of the room.
constexpr float kLeastPlaneM2 = 0.04F;
// The variance across a plane, in voxels squared. Two rows of voxels have 0.35, and three 0.77.
constexpr float kLeastBreadth = 0.8F;
// More than a floor sags or a scan drifts, and less than any seat is high.
constexpr float kClearanceM = 0.2F;
constexpr float kHeadroomM = 2.F;
// Past door frames and window sills, and within the depth of a shelf.
constexpr float kBesideNearM = 0.2F;
constexpr float kBesideFarM = 0.3F;
// How far a cabinet's front may be from the wall that rises behind it, and by how much that rises.
constexpr float kShallowestM = 0.12F;
constexpr float kDeepestM = 0.7F;
constexpr float kOvertopM = 0.15F;
// A column that spans less than this, above the plane, holds only a ceiling.
constexpr float kThinM = 0.15F;
// A wall between two rooms has a far face, which comes this near to the ceiling beyond it.
constexpr float kFarFaceDeg = 30.F;
constexpr float kRoofGapM = 0.2F;
constexpr float kFarFaceTopM = 2.F;
constexpr u32 kHeightBins = 256;
// A larger plane is probed at about this many of its patches, drawn by size, which tells its shares to about
// 4%.
constexpr u32 kProbedPatches = 128;

ROOMCUT_HD Interval widened(Interval interval, float value) {
  return {least(interval.low, value), greatest(interval.high, value)};
}

/// Voxels: those probed, and of these, those that Plane's shares count.
struct Probes {
  using Word = u32;
  u32 probed, covers, covered, sheltered, enclosed, overtopped, backed, roofed;
};

/// Nothing that lies over `depth_m` behind the plane counts.
ROOMCUT_KERNEL Probes probe(const Plan& plan, u32 space, Vec3 centre, Vec3 normal, float top_m, float depth_m,
                            u32 weight) {
  const float height = plan.height_of(centre, space);
  const auto column = [&](float ahead_m) { return plan.column_at(centre + normal * ahead_m, space); };
  const auto count = [&](bool holds) { return holds ? weight : 0; };
  const Interval own = column(0);
  Probes found{weight,
               count(own.low < height - kClearanceM),
               count(own.high > height + kClearanceM),
               count(own.high > height + kHeadroomM),
               0,
               0,
               0,
               0};
  if (fabsf(dot(normal, plan.vertical[space])) > 0.5F) return found;

  const auto built = [&](float ahead_m) { return column(ahead_m).size() >= 0; };
  found.enclosed = count(depth_m > kDeepestM && built(-kBesideNearM) && built(-kBesideFarM) &&
                         built(kBesideNearM) && built(kBesideFarM));
  const float roof_m = column(kBesideFarM).high;
  found.roofed = count(fabsf(roof_m - top_m) < kRoofGapM / 2);
  // A nearer probe could land in the plane's own column, and see the ceiling there.
  const float nearest_m = greatest(kShallowestM, 1.5F * plan.column_m);
  const i32 steps_back = floor_to_int((least(depth_m, kDeepestM) - nearest_m) / plan.column_m);
  for (i32 step = 0; step <= steps_back; ++step) {
    const Interval behind = column(-nearest_m - static_cast<float>(step) * plan.column_m);
    if (behind.high > top_m + kOvertopM) found.overtopped = weight;
    if (step > 0 && (behind.size() > kThinM || behind.low < top_m - kOvertopM)) found.backed = weight;
  }
  return found;
}

/// For each region, how many more voxels it would have if the gaps that its bridges cross were filled.
View<u32> count_missing(Arena& arena, const Voxels& voxels, const Neighbours& neighbours,
                        const Patches& patches, const Regions& regions) {
  const auto missing = arena.filled<u32>(regions.count);
  arena.device().sum_by(voxels.count, missing, [=] ROOMCUT_KERNEL(u32 v, Adder<u32> add) {
    if (neighbours.ranges.size(v) == neighbours.touching[v]) return;
    const u32 region = regions.of_patch[patches.of_voxel[v]];
    float shortest = HUGE_VALF;
    float longest = 1;
    for (u32 i = neighbours.ranges.begin(v) + neighbours.touching[v]; i < neighbours.ranges.end(v); ++i) {
      const u32 end = neighbours.voxel[i];
      if (regions.of_patch[patches.of_voxel[end]] != region) continue;
      const float gap = length(voxels.position[end] - voxels.position[v]) / voxels.size_m;
      shortest = least(shortest, gap);
      longest = greatest(longest, gap);
    }
    add(region, static_cast<u32>(longest * (neighbours.touching[v] == 0 ? least(shortest, longest) : 1)) - 1);
  });
  return missing;
}

}  // namespace

View<Plane> describe_planes(Arena& arena, const Voxels& voxels, const Neighbours& neighbours,
                            const Patches& patches, const Regions& regions, const Outward& outward,
                            const Spaces& spaces) {
  Device& device = arena.device();
  Arena scratch(device);
  const Plan plan = draw_plan(scratch, voxels, patches, regions, spaces);
  const auto missing = count_missing(scratch, voxels, neighbours, patches, regions);
  const auto area_of = [=] ROOMCUT_KERNEL(u32 r) { return voxels.area_m2(regions.voxels[r] + missing[r]); };
  const Ranges chosen = lay_out(scratch, regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    return regions.planarity[r].planar && area_of(r) >= kLeastPlaneM2 &&
           regions.fit[r].spread.breadth() > kLeastBreadth * squared(voxels.size_m);
  });
  u32 space_count = 0;
  fetch(device, spaces.count, &space_count);
  const auto planes = arena.make<Plane>(chosen.download_total(device));

  const Bounds heights = Bounds::make(scratch, planes.size());
  const Bounds runs = Bounds::make(scratch, planes.size());
  device.for_each(patches.count, [=] ROOMCUT_KERNEL(u32 p) {
    const u32 r = regions.of_patch[p];
    if (chosen.size(r) == 0) return;
    const Vec3 run_axis = across(outward.of_region[r]);
    Interval height{HUGE_VALF, -HUGE_VALF};
    Interval run = height;
    for (u32 i = 0; i < patches.members.ranges.size(p); ++i) {
      const Vec3 position = voxels.position[patches.members.member(p, i)];
      height = widened(height, plan.height_of(position, spaces.of_region[r]));
      run = widened(run, dot(position - regions.fit[r].centre, run_axis));
    }
    heights.include(chosen.begin(r), height);
    runs.include(chosen.begin(r), run);
  });

  const Bounds storeys = Bounds::make(scratch, space_count);
  device.for_each(regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    if (chosen.size(r) != 0) storeys.include(spaces.of_region[r], heights[chosen.begin(r)]);
  });

  const auto depth_behind = [=] ROOMCUT_KERNEL(Vec3 centre, Vec3 normal, u32 space) {
    if (!is_upright(normal)) return HUGE_VALF;
    const Vec3 start = centre * (1 / voxels.size_m) - normal * 1.5F;
    const Hit hit = cast_ray(voxels.bricks, start, -normal, kDeepestM / voxels.size_m);
    if (hit.voxel == kNone) return HUGE_VALF;
    const u32 far = regions.of_patch[patches.of_voxel[hit.voxel]];
    if (chosen.size(far) == 0 || dot(outward.of_region[far], normal) > -cos_deg(kFarFaceDeg))
      return HUGE_VALF;
    const float top_m = heights[chosen.begin(far)].high;
    const float roof_m = plan.column_at(voxels.position[hit.voxel] - normal * kBesideFarM, space).high;
    const bool closes = top_m > roof_m - kRoofGapM && top_m > storeys[space].low + kFarFaceTopM;
    return closes ? least(hit.distance * voxels.size_m - plan.column_m, kDeepestM) : HUGE_VALF;
  };
  const auto probes = scratch.filled<Probes>(planes.size());
  device.sum_by(patches.count, probes, [=] ROOMCUT_KERNEL(u32 p, Adder<Probes> add) {
    const u32 r = regions.of_patch[p];
    const u32 stride = regions.voxels[r] / kProbedPatches;
    if (chosen.size(r) == 0 || scaled_to(scrambled(p), stride) >= patches.voxels(p)) return;
    const Vec3 centre = patches.fit[p].centre;
    const u32 space = spaces.of_region[r];
    add(chosen.begin(r),
        probe(plan, space, centre, outward.of_region[r], heights[chosen.begin(r)].high,
              depth_behind(centre, outward.of_region[r], space), greatest(patches.voxels(p), stride)));
  });

  const auto bin_of = [=] ROOMCUT_KERNEL(float height, u32 space) {
    return space * kHeightBins +
           static_cast<u32>(ramp(height, storeys[space].low, storeys[space].high) * (kHeightBins - 1));
  };
  const auto by_height = scratch.filled<u32>(std::size_t{space_count} * kHeightBins + 1);
  device.sum_by(patches.count, by_height, [=] ROOMCUT_KERNEL(u32 p, Adder<u32> add) {
    const u32 r = regions.of_patch[p];
    const u32 space = spaces.of_region[r];
    if (chosen.size(r) != 0)
      add(bin_of(plan.height_of(patches.fit[p].centre, space), space), patches.voxels(p));
  });
  device.exclusive_scan(by_height);

  device.for_each(regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    if (chosen.size(r) == 0) return;
    const u32 space = spaces.of_region[r];
    const Vec3 centre = regions.fit[r].centre;
    const float level = plan.height_of(centre, space);
    const u32 lower_spaces = by_height[space * kHeightBins];
    const u32 below = by_height[bin_of(level - kClearanceM, space)] - lower_spaces;
    const u32 in_space = by_height[(space + 1) * kHeightBins] - lower_spaces;
    const u32 i = chosen.begin(r);
    const auto share = [&](u32 part) {
      return static_cast<float>(part) / static_cast<float>(greatest(probes[i].probed, 1U));
    };
    planes.set(i, {.region = r,
                   .space = space,
                   .centre = centre,
                   .normal = outward.of_region[r],
                   .upward = dot(outward.of_region[r], plan.vertical[space]),
                   .area_m2 = area_of(r),
                   .level_m = level,
                   .height_m = heights[i],
                   .run_m = runs[i],
                   .covers = share(probes[i].covers),
                   .covered = share(probes[i].covered),
                   .sheltered = share(probes[i].sheltered),
                   .enclosed = share(probes[i].enclosed),
                   .overtopped = share(probes[i].overtopped),
                   .backed = share(probes[i].backed),
                   .roofed = share(probes[i].roofed),
                   .scan_below = static_cast<float>(below) / static_cast<float>(in_space),
                   .is_deck = spaces.deck[space] == r,
                   .under_floor = spaces.under_floor[r] != 0});
  });
  return planes;
}

}  // namespace roomcut::ROOMCUT_TARGET
