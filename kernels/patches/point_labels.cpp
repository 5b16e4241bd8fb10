#include "kernels/patches/point_labels.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// The squared distance to a patch's centre counts this much beside that to its plane: enough to part
// two patches that lie in one plane.
constexpr float kCentreWeight = 0.005F;

// A point this near the floor is floor, even if it is also in the plane of a wall or a leg.
constexpr float kFloorBandM = 0.01F;

// A step of 1 in tone counts as this distance from a plane.
constexpr float kToneM = 0.03F;

// A rival's plane must come this near to a voxel's mean, in voxels, to take any of its points.
constexpr float kRivalReachVoxels = 0.7F;

struct Verdict {
  i32 part, object;
  u32 structure;
};

/// What a patch, or an atom after the patches, claims of the points near it.
struct Claim {
  Vec3 centre, normal;
  Vec3 tone;          ///< its part's
  float tone_weight;  ///< 0 for a floor, ceiling or wall, whose tones are not known
  float bonus_m2;
  Verdict verdict;

  ROOMCUT_HD float height(Vec3 point) const { return dot(point - centre, normal); }
  ROOMCUT_HD float misfit(Vec3 point) const {
    return squared(height(point)) - bonus_m2 + kCentreWeight * squared(point - centre);
  }
  /// What a point's tone adds to this misfit, less what it adds to the other's.
  ROOMCUT_HD float tone_lead(Vec3 point_tone, const Claim& other) const {
    return tone_weight * other.tone_weight * dot(other.tone - tone, point_tone * 2 - tone - other.tone);
  }
};

/// The claim of a voxel, and the best one beside it that is of another part, or kNone.
struct Claimants {
  Verdict verdict;  ///< of its own
  u32 own, rival;
};

/// Patches and atoms in one range of numbers, by which parts are named too.
struct Holders {
  View<u32> patch_of_voxel, part_of_patch;
  Assembly assembly;

  ROOMCUT_HD u32 patches() const { return part_of_patch.count(); }
  ROOMCUT_HD u32 count() const { return patches() + assembly.atoms.count; }
  ROOMCUT_KERNEL u32 of_voxel(u32 v) const {
    const u32 atom = assembly.root.empty() ? kNone : assembly.atoms.of_voxel[v];
    return atom == kNone ? patch_of_voxel[v] : patches() + atom;
  }
  ROOMCUT_KERNEL u32 part(u32 holder) const {
    return holder < patches() ? part_of_patch[holder] : patches() + assembly.root[holder - patches()];
  }
};

/// Each part's first voxel, or kNone for a number that names no part.
View<u32> find_first_voxels(Arena& arena, const Holders& holders) {
  const auto first = arena.filled<u32>(holders.count(), kNone);
  arena.device().for_each(holders.patch_of_voxel.count(), [=] ROOMCUT_KERNEL(u32 v) {
    const u32 part = holders.part(holders.of_voxel(v));
    if (part != kNone) first.atomic_min(part, v);
  });
  return first;
}

View<Claim> number_segments(Arena& arena, const Patches& patches, const Segments& segments,
                            const Holders& holders, View<u32> first_voxel, Span<LabelCounts> counts) {
  const auto claims = arena.make<Claim>(holders.count());
  Arena scratch(arena.device());
  const Ranges parts =
      lay_out(scratch, holders.count(), [=] ROOMCUT_KERNEL(u32 h) { return first_voxel[h] != kNone; });
  const Ranges objects =
      lay_out(scratch, patches.count, [=] ROOMCUT_KERNEL(u32 p) { return segments.object[p] == p; });
  arena.device().sum_by(holders.count(), counts, [=] ROOMCUT_KERNEL(u32 h, Adder<LabelCounts> add) {
    const auto number = [](const Ranges& roots, u32 root) {
      return root == kNone ? 0 : static_cast<i32>(roots.begin(root)) + 1;
    };
    const Assembly& assembly = holders.assembly;
    const u32 atom = h - patches.count;
    const u32 p = h < patches.count ? h : assembly.atoms.whole[atom].patch;
    const u32 structure = segments.structure[p];
    Claim claim{patches.fit[p].centre,
                patches.fit[p].normal,
                {},
                structure == kOther ? kToneM : 0,
                structure == kFloor ? squared(kFloorBandM) : 0,
                {number(parts, holders.part(h)), number(objects, segments.object[p]), structure}};
    LabelCounts found{0, parts.size(h), {}};
    if (h < patches.count) {
      found.labelled_points = segments.part[p] != kNone ? patches.points[p] : 0;
      for (u32 kind = 0; kind < 4; ++kind) found.objects[kind] = kind == structure ? objects.size(p) : 0;
    } else {
      const Fit fit = assembly.atoms.bulk[atom].moments.fit();
      const Bulk& part = assembly.bulk[assembly.root[atom]];
      claim.centre = fit.centre;
      claim.normal = fit.normal;
      claim.tone = part.tone.as<float>() * (1 / (kSumSteps * static_cast<float>(part.moments.count)));
    }
    claims.set(h, claim);
    add(0, found);
  });
  return claims;
}

// Strays neither gain nor lose points, and a part's first voxel is never contested, so the counts
// hold and no number goes unused.
View<Claimants> find_claimants(Arena& arena, const Scene& scene, const Neighbours& neighbours,
                               const Holders& holders, View<u32> first_voxel, View<Claim> claims) {
  Device& device = arena.device();
  const auto claimants = arena.make<Claimants>(scene.voxels.count);
  Arena scratch(device);
  const auto part = holders.part_of_patch;
  const auto on_border = scratch.make<u8>(part.size());
  device.for_each(part.count(), [=] ROOMCUT_KERNEL(u32 p) {
    bool meets = false;
    scene.adjacency.around(p, [&](u32 other, u32) { meets |= part[other] != part[p]; });
    on_border.set(p, meets && part[p] != kNone ? 1 : 0);
  });
  const auto holder = scratch.make<u32>(scene.voxels.count);
  const auto part_of_voxel = scratch.make<i32>(scene.voxels.count);
  device.for_each(holder.count(), [=] ROOMCUT_KERNEL(u32 v) {
    const u32 own = holders.of_voxel(v);
    holder.set(v, own);
    part_of_voxel.set(v, claims[own].verdict.part);
    claimants.set(v, {claims[own].verdict, own, kNone});
  });
  device.for_each(holder.count(), [=] ROOMCUT_KERNEL(u32 v) {
    const u32 own = holder[v];
    if ((own < part.count() && on_border[own] == 0) || first_voxel[holders.part(own)] == v) return;
    const Claim& claim = claims[own];
    u32 left = neighbours.those(v, [&](u32 other) {
      return (u32{part_of_voxel[other] != claim.verdict.part} & u32{part_of_voxel[other] != 0}) != 0;
    });
    if (left == 0) return;
    const Vec3 at = scene.voxels.position[v];
    const Vec3 tone = holders.assembly.atoms.colored ? tone_of(scene.voxels.color[v].as<float>()) : Vec3{};
    u64 best = ~u64{0};
    for (; left != 0; left &= left - 1) {
      const u32 rival = holder[neighbours.first_of(v, left)];
      best =
          least(best, pack(ordered(claims[rival].misfit(at) + claims[rival].tone_lead(tone, claim)), rival));
    }
    if (fabsf(claims[low_of(best)].height(at)) < kRivalReachVoxels * scene.voxels.size_m)
      claimants.set(v, {claim.verdict, own, low_of(best)});
  });
  return claimants;
}

}  // namespace

View<LabelCounts> label_points(Arena& arena, const Points& points, const Scene& scene,
                               const Neighbours& neighbours, const Segments& segments,
                               const Assembly& assembly, const PointLabels& labels) {
  const auto counts = arena.filled<LabelCounts>(1);
  Arena scratch(arena.device());
  const Holders holders{scene.patches.of_voxel, segments.part, assembly};
  const auto first_voxel = find_first_voxels(scratch, holders);
  const auto claims = number_segments(scratch, scene.patches, segments, holders, first_voxel, counts);
  const auto claimants = find_claimants(scratch, scene, neighbours, holders, first_voxel, claims);
  const bool colored = assembly.atoms.colored;
  const auto voxel_of = scene.voxels.of_point;
  const Vec3d origin = scene.voxels.origin;
  const auto write = [=] ROOMCUT_KERNEL(u32 i, Verdict verdict) {
    labels.part.set(i, verdict.part);
    labels.object.set(i, verdict.object);
    labels.structure.set(i, static_cast<u8>(verdict.structure));
  };
  const auto is_contested = [=] ROOMCUT_KERNEL(u32 i) {
    const Claimants both = voxel_of[i] != kNone ? claimants[voxel_of[i]] : Claimants{{}, kNone, kNone};
    write(i, both.verdict);
    return both.rival != kNone;
  };
  const auto decide = [=] ROOMCUT_KERNEL(u32 i) {
    const Claimants& both = claimants[voxel_of[i]];
    const Vec3 point = (points.placed(i) - origin).as<float>();
    const Claim &own = claims[both.own], &rival = claims[both.rival];
    float lead = own.misfit(point) - rival.misfit(point);
    if (colored) lead += own.tone_lead(tone_of(points.color(i).as<float>()), rival);
    write(i, claims[both.own ^ ((both.own ^ both.rival) & (0U - u32{lead > 0}))].verdict);
  };
  arena.device().for_each(points.count, where(is_contested, decide));
  return counts;
}

}  // namespace roomcut::ROOMCUT_TARGET
