#include "kernels/patches/objects.hpp"

#include "kernels/core/union_find.hpp"
#include "kernels/patches/bonds.hpp"
#include "kernels/patches/merging.hpp"
#include "kernels/patches/remnants.hpp"
#include "kernels/patches/scraps.hpp"
#include "kernels/patches/things.hpp"
#include "kernels/patches/trim.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Under the paper's rules, metres of firm contact for each square metre of the smaller side. A chair's back
// has about 1.2 along its seat; a chair that touches a table has far less.
constexpr float kPublishedContactPerM = 0.9F;
constexpr u32 kObjectRounds = 16;
// About six patches: what a hole in the scan or a shadow cuts off a surface.
constexpr u32 kIslandVoxels = 60;

struct FirmContact : BySize {
  float contact_per_voxel;  ///< kPublishedContactPerM, with lengths and areas in voxels
  u32 least_points;

  ROOMCUT_KERNEL float score(Shape heavy, Shape light, Border border) const {
    if (heavy.surface != kNone || light.surface != kNone || least(heavy.points, light.points) < least_points)
      return 0;
    return in_voxels(border.closed) / static_cast<float>(light.weight) - contact_per_voxel;
  }
};

/// Names each patch's floor, ceiling or wall in `surface`, and starts `object` with one for each of
/// those, rooted in its largest part, and one for each other part.
void start_objects(Device& device, const Scene& scene, View<u32> part, View<Size> sizes, u32 least_points,
                   Span<u32> surface, Span<u32> object) {
  Arena scratch(device);
  const auto largest = scratch.filled<u64>(scene.regions.count);
  device.for_each(part.count(), [=] ROOMCUT_KERNEL(u32 p) {
    const u32 on = scene.surface[part[p]];
    const bool structural = scene.shell.structure_of(on) != kOther && sizes[part[p]].points >= least_points;
    surface.set(p, structural ? on : kNone);
    if (structural && part[p] == p) largest.atomic_max(on, pack(sizes[p].voxels, p));
  });
  device.for_each(part.count(), [=] ROOMCUT_KERNEL(u32 p) {
    object.set(p, surface[p] != kNone ? low_of(largest[surface[p]]) : part[p]);
  });
}

/// Sets the objects off the surfaces, and gives the parts as these cut them.
View<u32> bond_and_cut(Arena& arena, const Scene& scene, View<u32> part, View<u32> surface,
                       const SegmentOptions& options, Span<u32> object) {
  const auto links = scene.adjacency.link;
  Arena scratch(arena.device());
  const auto bonded = bond_regions(scratch, scene, options);
  const auto piece =
      connected_roots(arena, part.count(), links.count(), [=] ROOMCUT_KERNEL(u32 e, UnionFind sets) {
        const Link link = links[e];
        if (part[link.a] == part[link.b] && bonded[link.a] == bonded[link.b]) sets.join(link.a, link.b);
      });
  arena.device().for_each(part.count(), [=] ROOMCUT_KERNEL(u32 p) {
    if (surface[p] == kNone) return object.set(p, bonded[p]);
    piece.set(p, part[p]);
  });
  return piece;
}

View<Size> sum_sizes(Arena& arena, const BySize& by_size, View<u32> root) {
  const auto sizes = arena.filled<Size>(root.size());
  arena.device().sum_by(root.count(), sizes,
                        [=] ROOMCUT_KERNEL(u32 p, Adder<Size> add) { add(root[p], by_size.node(p)); });
  return sizes;
}

}  // namespace

Segments group_objects(Arena& arena, const Scene& scene, View<Joint> joints, View<u32> part,
                       const SegmentOptions& options) {
  Device& device = arena.device();
  const u32 patches = part.count();
  const auto final_part = arena.make<u32>(patches);
  const auto object = arena.make<u32>(patches);
  const auto structure = arena.make<u8>(patches);
  Arena scratch(device);
  const auto surface = scratch.make<u32>(patches);
  const bool published = options.rules == Rules::kPaper;
  const u32 least_points = options.refine ? options.min_points : 0;
  // The paper filters parts, so there a small one stays alone, and is then a stray.
  const u32 least_part_points = published ? least_points : 0;
  const BySize by_size{scene.patches, surface};
  const auto part_sizes = sum_sizes(scratch, by_size, part);
  start_objects(device, scene, part, part_sizes, least_part_points, surface, object);

  if (published) {
    const float contact_per_voxel = kPublishedContactPerM * scene.voxels.area_m2(1) / scene.voxels.size_m;
    contract_in_place(scratch, scene.adjacency.link, weigh_contact(scratch, scene.adjacency, joints), object,
                      kObjectRounds, FirmContact{by_size, contact_per_voxel, least_part_points});
  } else {
    part = bond_and_cut(scratch, scene, part, surface, options, object);
  }
  const bool tidy = options.refine && !published;
  if (tidy) {
    attach_trim(device, scene, surface, options.use_color, object);
    attach_returns(device, scene, surface, object);
    adopt_scraps(device, scene, surface, object);
    absorb_remnants(device, scene, surface, options.use_color, object);
  }

  const auto sizes = sum_sizes(scratch, by_size, object);
  const u32 least_voxels = tidy ? kLeastThingVoxels : 0;
  device.for_each(patches, [=] ROOMCUT_KERNEL(u32 p) {
    const u32 root = object[p];
    const bool stray = sizes[root].points < least_points || sizes[root].voxels < least_voxels;
    // Trim, returns, and islands of a surface, are not parts of their own.
    const bool scrap = surface[p] != surface[root] ||
                       (tidy && surface[p] != kNone && part_sizes[part[p]].voxels < kIslandVoxels);
    final_part.set(p, stray ? kNone : part[scrap ? root : p]);
    object.set(p, stray ? kNone : root);
    structure.set(p, scene.shell.structure_of(stray ? kNone : surface[root]));
  });
  const Segments segments{final_part, object, structure};
  return tidy ? free_things(arena, scene, segments, options.use_color) : segments;
}

}  // namespace roomcut::ROOMCUT_TARGET
