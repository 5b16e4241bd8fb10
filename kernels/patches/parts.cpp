#include "kernels/patches/parts.hpp"

#include "kernels/core/union_find.hpp"
#include "kernels/patches/merging.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Under connected components one wrong edge joins two parts. A vote along the whole border does not,
// if that border is no mere touch: this long, in roots of the smaller side's area.
constexpr float kConvexShare = 0.5F;
constexpr float kLeastBorder = 0.5F;
constexpr u32 kPartRounds = 16;
// Half a table's leg, plus the scraps that a crease leaves at any resolution.
constexpr float kLeastPartM2 = 0.04F;
constexpr float kLeastPartVoxels = 20.F;
// With so few voxels for each of its border, it is a strip along a crease, however long it is.
constexpr float kStripVoxels = 4.5F;
constexpr u32 kAbsorbingRounds = 8;

struct MostlyConvex : BySize {
  ROOMCUT_KERNEL static float score(Shape /*heavy*/, Shape light, Border border) {
    return in_voxels(border.closed) < kLeastBorder * sqrtf(static_cast<float>(light.weight))
               ? 0
               : closed_share(border) - kConvexShare;
  }
};

/// A part that is too small joins the neighbour on its surface that it touches most. A small thing that only
/// rests on a top is no fragment, and stays.
struct Fragments : BySize {
  float least_voxels;
  u32 least_patches;

  ROOMCUT_KERNEL float score(Shape heavy, Shape light, Border border) const {
    const auto voxels = static_cast<float>(light.weight);
    const bool small = voxels < least_voxels || light.patches < least_patches ||
                       (light.surface == kNone && voxels < kStripVoxels * in_voxels(border.length));
    if (heavy.surface != light.surface || !small || (light.weight >= kLeastThingVoxels && only_rests(border)))
      return 0;
    return (in_voxels(border.length) + in_voxels(border.closed)) / voxels;
  }
};

/// Algorithm 3 of the paper: a part of few patches joins its neighbour with the most.
struct IntoLargest : BySize {
  u32 least_patches;

  ROOMCUT_KERNEL float score(Shape heavy, Shape light, Border /*border*/) const {
    return light.patches < least_patches ? static_cast<float>(heavy.patches) : 0;
  }
};

}  // namespace

Span<u32> cluster_parts(Arena& arena, const Scene& scene, View<Joint> joints, const SegmentOptions& options) {
  const auto links = scene.adjacency.link;
  const bool published = options.rules == Rules::kPaper;
  const auto part =
      connected_roots(arena, scene.patches.count, links.count(), [=] ROOMCUT_KERNEL(u32 e, UnionFind sets) {
        const Joint joint = joints[e];
        if (joint == Joint::kSameColor || joint == Joint::kCoplanar || (published && joint == Joint::kConvex))
          sets.join(links[e].a, links[e].b);
      });
  if (published) return part;

  Arena scratch(arena.device());
  const auto convex = weigh_borders(scratch, scene.adjacency, [=] ROOMCUT_KERNEL(u32 e) {
    return joints[e] == Joint::kConvex ? 1.F : 0.F;
  });
  contract_in_place(scratch, links, convex, part, kPartRounds, MostlyConvex{{scene.patches, scene.surface}});
  return part;
}

void refine_parts(Device& device, const Scene& scene, View<Joint> joints, const SegmentOptions& options,
                  Span<u32> part) {
  Arena scratch(device);
  if (options.rules == Rules::kPaper) {
    contract(scratch, scene.adjacency.link, scene.adjacency.border, part, kPartRounds,
             IntoLargest{{scene.patches, scene.surface, true}, options.min_patches});
  } else {
    contract_in_place(scratch, scene.adjacency.link, weigh_contact(scratch, scene.adjacency, joints), part,
                      kAbsorbingRounds,
                      Fragments{{scene.patches, scene.surface},
                                voxels_in(scene.voxels, kLeastPartM2) + kLeastPartVoxels,
                                options.min_patches});
  }
}

}  // namespace roomcut::ROOMCUT_TARGET
