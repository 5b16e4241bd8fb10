#include "kernels/patches/trim.hpp"

#include "kernels/patches/merging.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// A scrap that lies this close along a surface is its trim or its noise. Chair bases lie low on floors, and
// lamps on ceilings. What has another colour must be flush.
constexpr float kTrimM2 = 0.06F;
constexpr float kTrimVoxels = 20.F;
constexpr float kFloorTrimM = 0.02F;
constexpr float kCeilingTrimM = 0.04F;
constexpr float kWallTrimM = 0.065F;
constexpr float kBlurVoxels = 0.56F;  // coarse voxels round a crease by this much
constexpr float kOtherColor = 50.F;
// The least border along the surface for each of its voxels: more than a mere touch.
constexpr float kTrimBorder = 0.05F;
// A thin strip that meets a wall along much of its length is a sill, a jamb or a rail.
constexpr float kStripM2 = 0.3F;
constexpr float kStripThickM = 0.12F;
constexpr float kStripBorder = 0.4F;
// A face of a wall this small is a return of the wall around its outer corner, or if smaller still, of any.
constexpr float kOuterReturnM2 = 0.65F;
constexpr float kAnyReturnM2 = 0.55F;
// One at an inner corner that reaches further from it is a wall of its own, of which little was seen.
constexpr float kInnerReturnDeepM = 0.2F;
// Coarse voxels round a corner into a strip that exceeds those, with this many voxels for each of its border.
constexpr float kRoundedCornerVoxels = 6.F;
constexpr float kInnerCornerWeight = 0.2F;
constexpr u32 kTrimRounds = 4;

struct Trim {
  using Node = Moments;
  struct Shape {
    u32 weight;  ///< voxels
    u8 structure;
    float slim, long_voxels;
  };

  View<Moments> moments;
  View<u32> surface;
  Shell shell;
  float voxel_m;
  float most_voxels, most_strip_voxels;

  ROOMCUT_KERNEL Moments node(u32 patch) const { return moments[patch]; }
  ROOMCUT_KERNEL Shape shape(const Moments& sum, u32 root) const {
    const Extent extent = Extent::of(sum.fit());
    return {static_cast<u32>(sum.count), shell.structure_of(surface[root]),
            extent.thick_m < kStripThickM ? extent.slimness() : 0, extent.long_m / voxel_m};
  }
  ROOMCUT_KERNEL float score(const Shape& heavy, const Shape& light, Border border) const {
    if (heavy.structure == kOther || light.structure != kOther) return 0;
    const auto voxels = static_cast<float>(light.weight);
    const float along = in_voxels(border.length);
    const bool scrap = voxels < most_voxels && closed_share(border) >= 0.5F &&
                       in_voxels(border.closed) > kTrimBorder * voxels;
    const bool strip = heavy.structure == kWall && voxels < light.slim * most_strip_voxels &&
                       along > kStripBorder * light.long_voxels;
    return scrap || strip ? along : 0;
  }
};

/// Its borders are between walls, and closed at outer corners.
struct Return : BySize {
  float voxel_m, voxel_m2;

  ROOMCUT_KERNEL float score(Shape /*heavy*/, Shape light, Border border) const {
    const float corner_m = in_voxels(border.length) * voxel_m;
    const float most_m2 =
        closed_share(border) > 0.5F ? kOuterReturnM2 : least(kAnyReturnM2, kInnerReturnDeepM * corner_m);
    const auto voxels = static_cast<float>(light.weight);
    return voxels * voxel_m2 < most_m2 || voxels < kRoundedCornerVoxels * in_voxels(border.length)
               ? in_voxels(border.closed) + kInnerCornerWeight * in_voxels(border.length)
               : 0;
  }
};

}  // namespace

void attach_trim(Device& device, const Scene& scene, View<u32> surface, bool use_color, Span<u32> object) {
  Arena scratch(device);
  const auto close = weigh_borders(scratch, scene.adjacency, [=] ROOMCUT_KERNEL(u32 e) {
    const Link link = scene.adjacency.link[e];
    const u32 on = surface[link.a] != kNone ? link.a : link.b;
    const u32 off = link.a ^ link.b ^ on;
    if (surface[on] == kNone || surface[off] != kNone) return 0.F;
    const u8 kind = scene.shell.structure[surface[on]];
    const Vec3 normal = scene.outward.of_region[surface[on]];
    const Fit& fit = scene.patches.fit[off];
    const Vec3 centre = scene.patches.fit[on].centre;
    const bool recessed = kind == kWall && dot(fit.centre - centre, normal) < 0;
    const bool stands_out =
        use_color && !recessed && length(scene.patches.color[off] - scene.patches.color[on]) > kOtherColor;
    const float limit = kind == kFloor || stands_out ? kFloorTrimM
                        : kind == kCeiling           ? kCeilingTrimM
                                                     : kWallTrimM;
    return fit.squared_distance_from(centre, normal) <
                   squared(greatest(limit, kBlurVoxels * scene.voxels.size_m))
               ? 1.F
               : 0.F;
  });
  contract_in_place(scratch, scene.adjacency.link, close, object, kTrimRounds,
                    Trim{scene.patches.moments, surface, scene.shell, scene.voxels.size_m,
                         voxels_in(scene.voxels, kTrimM2) + kTrimVoxels, voxels_in(scene.voxels, kStripM2)});
}

void attach_returns(Device& device, const Scene& scene, View<u32> surface, Span<u32> object) {
  Arena scratch(device);
  const auto corners = scratch.make<Link>(scene.adjacency.count());
  const auto outer = weigh_borders(scratch, scene.adjacency, [=] ROOMCUT_KERNEL(u32 e) {
    const Link link = scene.adjacency.link[e];
    const u32 a = surface[object[link.a]];
    const u32 b = surface[object[link.b]];
    const bool corner =
        a != b && scene.shell.structure_of(a) == kWall && scene.shell.structure_of(b) == kWall;
    corners.set(e, corner ? link : Link{});
    return corner && dot(scene.outward.of_region[a] - scene.outward.of_region[b],
                         scene.patches.fit[link.a].centre - scene.patches.fit[link.b].centre) > 0
               ? 1.F
               : 0.F;
  });
  contract_in_place(scratch, corners, outer, object, kTrimRounds,
                    Return{{scene.patches, surface}, scene.voxels.size_m, scene.voxels.area_m2(1)});
}

}  // namespace roomcut::ROOMCUT_TARGET
