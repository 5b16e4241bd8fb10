#include "kernels/patches/bonds.hpp"

#include "kernels/patches/merging.hpp"
#include "kernels/patches/ties.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Two clusters join with this many metres of firm contact for each square metre, which is mostly the
// smaller's. The larger's area counts a little, up to a limit, because a large thing touches many others.
constexpr float kContactPerM = 0.42F;
constexpr float kSureContact = 1.5F;  // times that
constexpr float kLargestM2 = 4.F;
// The rest are logarithms of factors on the contact. Faces that look away from each other enclose one solid,
// a contact that is firm all along is no accident, and a strip or a rod is seldom a whole thing.
constexpr float kBackToBack = 0.75F;
constexpr float kFirmAllAlong = 1.5F;
constexpr float kSlimPart = 0.85F;
// What bulges is a solid already, things gather along walls, and two that stand on the floor need not hold
// each other up. Either takes this much border.
constexpr float kOwnSolid = 2.F;
constexpr float kAlongWall = 0.3F;
constexpr float kBothStanding = 0.3F;
constexpr float kFootingM = 0.4F;
// One colour speaks for one thing, and another hue against it. Shade changes the brightness, so it counts
// little.
constexpr float kOneColor = 0.6F;
constexpr float kPerHue = 13.F;
constexpr float kHueNoise = 0.01F;
constexpr float kPerShade = 1.3F;
constexpr float kMostShade = 0.4F;
constexpr u32 kSureRounds = 16;
constexpr u32 kLastRounds = 8;

// A cluster this small is a fragment of a neighbour, unless it is large enough to tell from noise, and either
// only rests there, or barely touches it, or has its own hue.
constexpr float kFragmentM2 = 0.2F;
constexpr float kFragmentVoxels = 20.F;
constexpr float kMereTouchPerM = 0.15F;
constexpr float kOwnHue = 0.08F;
constexpr u32 kFragmentRounds = 6;

/// e^x within a few percent where it matters, by arithmetic that every device rounds alike.
ROOMCUT_HD float rough_exp(float x) { return squared(squared(squared(squared(greatest(1 + x / 16, 0.F))))); }

/// What the rules ask of a cluster.
struct Figure {
  u32 weight;  ///< voxels
  float area_m2;
  Vec3 color, centre, normal;  ///< means
  float slim;                  ///< from 0 for a square to 1 for a strip
  float bulge;                 ///< 1 for a ball, 0 for a sheet, and negative for a hollow
  float on_floor, on_wall;     ///< 0 to 1
};

struct Bonding {
  using Node = Lump;
  using Shape = Figure;

  View<Lump> lumps;
  float voxel_m, voxel_m2;
  float contact_per_m;
  float fragment_voxels;  ///< 0, or only fragments join

  ROOMCUT_KERNEL Lump node(u32 region) const { return lumps[region]; }
  ROOMCUT_KERNEL Figure shape(const Lump& sum, u32 /*root*/) const {
    const auto voxels = static_cast<u32>(sum.husk.moments.count);
    if (voxels == 0) return {};
    const Fit fit = sum.husk.moments.fit();
    const auto footing = [&](u64 pairs) {
      return least(static_cast<float>(pairs) / kPairsPerVoxel * voxel_m / kFootingM, 1.F);
    };
    return {voxels,
            static_cast<float>(voxels) * voxel_m2,
            sum.color.mean(voxels),
            fit.centre,
            sum.husk.mean_normal(),
            Extent::of(fit).slimness(),
            sum.husk.bulge(fit),
            footing(sum.on_floor),
            footing(sum.on_wall)};
  }
  ROOMCUT_KERNEL float score(const Figure& heavy, const Figure& light, Border border) const {
    const float hue = length(hue_of(heavy.color) - hue_of(light.color));
    const float shade = contrast_of(heavy.color, light.color);
    const float by_color = (shade > 0 ? kOneColor : 0) - kPerHue * greatest(hue - kHueNoise, 0.F) -
                           kPerShade * least(shade, kMostShade);
    const float by_shape = kBackToBack * dot(light.normal - heavy.normal, unit(light.centre - heavy.centre)) +
                           kFirmAllAlong * (closed_share(border) - 0.5F) + kSlimPart * light.slim -
                           kOwnSolid * greatest(light.bulge, 0.F);
    const float by_place = -kAlongWall * heavy.on_wall - kBothStanding * heavy.on_floor * light.on_floor;
    // A cluster's neighbours rank by this, whatever their sizes.
    const float pull = in_voxels(border.closed) * voxel_m * rough_exp(by_color + by_shape + by_place) /
                       sqrtf(light.area_m2 * sqrtf(light.area_m2));
    const float bond = pull / sqrtf(sqrtf(least(heavy.area_m2, kLargestM2)));
    if (fragment_voxels == 0) return bond > contact_per_m ? pull : 0;

    const bool thing =
        light.weight >= kLeastThingVoxels && (only_rests(border) || bond < kMereTouchPerM || hue > kOwnHue);
    return static_cast<float>(light.weight) < fragment_voxels && !thing ? bond + 1e-3F : 0;
  }
};

}  // namespace

Span<u32> bond_regions(Arena& arena, const Scene& scene, const SegmentOptions& options) {
  Device& device = arena.device();
  const auto object = arena.make<u32>(scene.patches.count);
  Arena scratch(device);
  const TieGraph graph = tie_regions(scratch, scene, options.use_color);
  const auto root = make_indices(scratch, scene.regions.count);
  const float contact_per_m =
      kContactPerM * squared(least(scene.voxels.area_m2(scene.voxels.count) / kLoneThingM2, 1.F));
  const auto bond = [&](u32 rounds, float times, float fragment_voxels) {
    contract(scratch, graph.links, graph.ties, root, rounds,
             Bonding{graph.lumps, scene.voxels.size_m, scene.voxels.area_m2(1), times * contact_per_m,
                     fragment_voxels},
             graph.size);
  };
  // Doubtful contacts wait until the clusters are whole enough for their shapes to tell.
  bond(kSureRounds, kSureContact, 0);
  if (options.refine) bond(kFragmentRounds, 0, voxels_in(scene.voxels, kFragmentM2) + kFragmentVoxels);
  bond(kLastRounds, 1, 0);

  const auto node = graph.node_of_patch;
  const auto first = first_patches(scratch, object.count(), root.count(), [=] ROOMCUT_KERNEL(u32 p) {
    return node[p] != kNone ? root[node[p]] : kNone;
  });
  device.for_each(object.count(),
                  [=] ROOMCUT_KERNEL(u32 p) { object.set(p, node[p] != kNone ? first[root[node[p]]] : p); });
  return object;
}

}  // namespace roomcut::ROOMCUT_TARGET
