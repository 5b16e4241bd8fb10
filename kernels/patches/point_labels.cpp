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
};

/// A function of a vector.
struct Linear {
  Vec3 slope;
  float offset;

  ROOMCUT_HD float at(Vec3 vector) const { return dot(slope, vector) + offset; }
};

/// What a point's tone adds to one claim's misfit, less what it adds to the other's.
ROOMCUT_HD Linear tone_lead(const Claim& one, const Claim& other) {
  const Vec3 apart = (other.tone - one.tone) * (one.tone_weight * other.tone_weight);
  return {apart * 2, -dot(apart, one.tone + other.tone)};
}

/// The claim of a voxel, and the best one beside it that is of another part. The functions are of a point's
/// steps in the voxel, but for the last.
struct Contest {
  Linear own_height, rival_height, other_lead, lead_of_tone;
  Array<Verdict, 2> verdicts;

  ROOMCUT_HD static Contest between(const Claim& own, const Claim& rival, Vec3 corner, float step_m) {
    const float lead = rival.bonus_m2 - own.bonus_m2 +
                       kCentreWeight * (squared(corner - own.centre) - squared(corner - rival.centre));
    return {{own.normal * step_m, own.height(corner)},
            {rival.normal * step_m, rival.height(corner)},
            {(rival.centre - own.centre) * (2 * kCentreWeight * step_m), lead},
            tone_lead(own, rival),
            {{own.verdict, rival.verdict}}};
  }
  /// The own misfit less the rival's.
  ROOMCUT_HD float lead(Vec3 steps) const {
    return squared(own_height.at(steps)) - squared(rival_height.at(steps)) + other_lead.at(steps);
  }
};

/// The verdict of a contested voxel has this structure, and its contest's number for its part.
constexpr u32 kContested = 255;

struct Outcomes {
  View<Verdict> verdict;  ///< of each voxel, and then of the points that are in none
  View<Contest> contest;  ///< most of it is never touched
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
Outcomes judge_voxels(Arena& arena, const Scene& scene, const Neighbours& neighbours, const Holders& holders,
                      View<u32> first_voxel, View<Claim> claims) {
  Device& device = arena.device();
  const auto verdict = arena.make<Verdict>(std::size_t{scene.voxels.count} + 1);
  const auto contest = arena.make<Contest>(scene.voxels.count);
  fill(device, verdict.slice(scene.voxels.count, 1), Verdict{});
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
    verdict.set(v, claims[own].verdict);
  });
  const auto rival_of = scratch.make<u32>(scene.voxels.count);
  const float size_m = scene.voxels.size_m;
  const Ranges contests = lay_out(scratch, holder.count(), [=] ROOMCUT_KERNEL(u32 v) {
    const u32 own = holder[v];
    if ((own < part.count() && on_border[own] == 0) || first_voxel[holders.part(own)] == v) return false;
    const Claim& claim = claims[own];
    u32 left = neighbours.those(v, [&](u32 other) {
      return (u32{part_of_voxel[other] != claim.verdict.part} & u32{part_of_voxel[other] != 0}) != 0;
    });
    if (left == 0) return false;
    const Vec3 at = scene.voxels.position[v];
    const Vec3 tone = holders.assembly.atoms.colored ? tone_of(scene.voxels.color[v].as<float>()) : Vec3{};
    u64 best = ~u64{0};
    for (; left != 0; left &= left - 1) {
      const u32 rival = holder[neighbours.first_of(v, left)];
      best = least(best,
                   pack(ordered(claims[rival].misfit(at) + tone_lead(claims[rival], claim).at(tone)), rival));
    }
    rival_of.set(v, low_of(best));
    return fabsf(claims[low_of(best)].height(at)) <= kRivalReachVoxels * size_m;
  });
  const auto is_contested = [=] ROOMCUT_KERNEL(u32 v) { return contests.size(v) != 0; };
  const auto open = [=] ROOMCUT_KERNEL(u32 v) {
    const Vec3 corner = floor_to_int(scene.voxels.position[v] * (1 / size_m)).as<float>() * size_m;
    verdict.set(v, {static_cast<i32>(contests.begin(v)), 0, kContested});
    contest.set(contests.begin(v),
                Contest::between(claims[holder[v]], claims[rival_of[v]], corner, size_m / kStepsPerVoxel));
  };
  device.for_each(holder.count(), where(is_contested, open));
  return {verdict, contest};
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
  const Outcomes outcomes = judge_voxels(scratch, scene, neighbours, holders, first_voxel, claims);
  const bool colored = assembly.atoms.colored;
  const auto voxel_of = scene.voxels.of_point;
  const auto steps = scene.voxels.steps;
  const auto write = [=] ROOMCUT_KERNEL(u32 i, Verdict verdict) {
    labels.part.set(i, verdict.part);
    labels.object.set(i, verdict.object);
    labels.structure.set(i, static_cast<u8>(verdict.structure));
  };
  // It leaves a contested point its contest and its steps as labels.
  const auto is_contested = [=] ROOMCUT_KERNEL(u32 i) {
    Verdict verdict = outcomes.verdict[least(voxel_of[i], outcomes.contest.count())];
    const bool contested = verdict.structure == kContested;
    verdict.object |= static_cast<i32>(steps[i] & (0U - u32{contested}));
    write(i, verdict);
    return contested;
  };
  const auto decide = [=] ROOMCUT_KERNEL(u32 i) {
    const Contest& contest = outcomes.contest[labels.part[i]];
    const auto packed = static_cast<u32>(labels.object[i]);
    const auto inside = Triple<u32>{packed & 255, packed >> 8 & 255, packed >> 16 & 255}.as<i32>();
    float lead = contest.lead(inside.as<float>());
    if (colored) lead += contest.lead_of_tone.at(tone_of(points.color(i).as<float>()));
    write(i, contest.verdicts[u32{lead > 0}]);
  };
  arena.device().for_each(points.count, where(is_contested, decide));
  return counts;
}

}  // namespace roomcut::ROOMCUT_TARGET
