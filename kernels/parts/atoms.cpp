#include "kernels/parts/atoms.hpp"

#include "kernels/core/bounds.hpp"
#include "kernels/core/union_find.hpp"
#include "kernels/parts/contacts.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Voxels this flat, of one patch and one tone, are of one part.
constexpr float kFlatCurvature = 0.04F;
constexpr float kSameTone = 0.25F;
// Any other voxel goes with the neighbour that is most like it, if the tones plus the bend are under this.
constexpr float kAlike = 0.4F;
// Two atoms of one region are of one part if they are this large and flat, and agree this well at their seam.
constexpr u32 kLeastFlatVoxels = 4;
constexpr float kFlatAtomCurvature = 0.03F;
constexpr float kFlatToneStep = 0.2F;
constexpr float kFlatBend = 0.02F;

// Curvature is small, and would be lost in the steps of a sum.
constexpr float kCurvatureScale = 16;

struct ObjectSums {
  using Word = i64;
  i64 voxels, roughness;
};

ROOMCUT_HD i32 in_steps(float value) { return round_to_int(value * kSumSteps); }

Loose gather_loose(Arena& arena, const Scene& scene, const Neighbours& neighbours, View<Normal> normals,
                   const Segments& segments, bool colored) {
  const auto object = arena.make<u32>(scene.voxels.count);
  const auto voxel = arena.make<Loose::Voxel>(scene.voxels.count);
  const Ranges place = lay_out(arena, scene.voxels.count, [=] ROOMCUT_KERNEL(u32 v) {
    const u32 p = scene.patches.of_voxel[v];
    object.set(v, segments.structure[p] == kOther ? segments.object[p] : Loose::kOnStructure);
    return object[v] < Loose::kOnStructure;
  });
  arena.device().for_each(scene.voxels.count, [=] ROOMCUT_KERNEL(u32 v) {
    if (object[v] >= Loose::kOnStructure) return;
    const u32 p = scene.patches.of_voxel[v];
    voxel.set(place.begin(v),
              {scene.voxels.position[v], facing(normals[v].direction, scene.outward.of_patch[p]),
               colored ? tone_of(scene.voxels.color[v].as<float>()) : Vec3{}, normals[v].curvature, p});
  });
  return {neighbours, object, place, voxel};
}

View<u32> join_alike(Arena& arena, const Loose& loose, View<u32> patch_of_voxel) {
  const u32 voxels = loose.object.count();
  return connected_roots(arena, voxels, voxels, [=] ROOMCUT_KERNEL(u32 v, UnionFind sets) {
    if (!loose.has(v)) return;
    const Loose::Voxel own = loose.voxel(v);
    u64 nearest = pack(ordered(kAlike), v);
    u32 flat = 0;
    for (u32 left = loose.neighbours.those(v, [&](u32 u) { return patch_of_voxel[u] == own.patch; });
         left != 0; left &= left - 1) {
      const u32 u = loose.neighbours.first_of(v, left);
      const Loose::Voxel& other = loose.voxel(u);
      const float tones = length(own.tone - other.tone);
      flat |= (left & (0 - left)) * (u32{u < v} & u32{tones < kSameTone} &
                                     u32{greatest(own.curvature, other.curvature) < kFlatCurvature});
      nearest = least(nearest, pack(ordered(tones + 1 - fabsf(dot(own.outward, other.outward))), u));
    }
    for (; flat != 0; flat &= flat - 1) sets.join(loose.neighbours.first_of(v, flat), v);
    sets.join(v, low_of(nearest));
  });
}

ROOMCUT_KERNEL Bulk bulk_of(const Loose& loose, const Voxels& voxels, u32 v) {
  const Loose::Voxel own = loose.voxel(v);
  const auto outward = round_to_int(own.outward * kSumSteps).as<i64>();
  const Spread s = Spread::outer(own.outward);
  const Moments moments = Moments::of_disc(own.position, own.outward, squared(voxels.size_m) / 12);
  const auto tone = round_to_int(own.tone * kSumSteps).as<i64>();
  Bulk bulk{
      moments,
      outward,
      {{in_steps(s.xx), in_steps(s.yy), in_steps(s.zz), in_steps(s.xy), in_steps(s.xz), in_steps(s.yz)}},
      dot(outward.as<u64>(), {moments.x, moments.y, moments.z}),
      tone,
      tone.x * tone.x + tone.y * tone.y,
      tone.z * tone.z,
      in_steps(own.curvature * kCurvatureScale),
      0};
  loose.neighbours.around(v, [&](u32 u) { bulk.outsiders += loose.object[u] != loose.object[v]; });
  return bulk;
}

/// For each patch of an object that has atoms.
View<Whole> measure_wholes(Arena& arena, const Scene& scene, const Segments& segments) {
  Device& device = arena.device();
  const auto wholes = arena.make<Whole>(scene.patches.count);
  Arena scratch(device);
  const Bounds heights = Bounds::make(scratch, scene.patches.count);
  const auto sizes = scratch.filled<ObjectSums>(scene.patches.count);
  device.sum_by(scene.patches.count, sizes, [=] ROOMCUT_KERNEL(u32 p, Adder<ObjectSums> add) {
    if (segments.object[p] == kNone || segments.structure[p] != kOther) return;
    heights.include(segments.object[p], scene.patches.fit[p].centre.z);
    const Fit& fit = scene.patches.fit[p];
    const float thickness = greatest(fit.spread.along(fit.normal) / squared(scene.voxels.size_m), 1e-4F);
    const i64 size = scene.patches.voxels(p);
    add(segments.object[p], {size, size * in_steps(rough_log2(thickness))});
  });
  device.for_each(scene.patches.count, [=] ROOMCUT_KERNEL(u32 p) {
    const u32 object = segments.object[p];
    if (object == kNone || segments.structure[p] != kOther) return;
    const ObjectSums sums = sizes[object];
    wholes.set(p, {p, heights[object].low, heights[object].high, static_cast<u32>(sums.voxels),
                   static_cast<float>(sums.roughness) / (static_cast<float>(sums.voxels) * kSumSteps)});
  });
  return wholes;
}

}  // namespace

LinkedAtoms find_atoms(Arena& arena, Arena& for_contacts, const Scene& scene, const Neighbours& neighbours,
                       View<Normal> normals, const Segments& segments, bool colored) {
  Device& device = arena.device();
  Arena scratch(device);
  const u32 voxels = scene.voxels.count;
  const Loose loose = gather_loose(scratch, scene, neighbours, normals, segments, colored);
  const View<u32> root = join_alike(scratch, loose, scene.patches.of_voxel);
  const Ranges firsts =
      lay_out(scratch, voxels, [=] ROOMCUT_KERNEL(u32 v) { return loose.has(v) && root[v] == v; });
  const Partners partners = find_partners(scratch, loose, root);
  u32 count = 0;
  fetch(device, firsts.total(), &count);
  const u32 link_count = partners.links.download_total(device);

  const auto of_voxel = arena.make<u32>(voxels);
  const auto bulk = arena.filled<Bulk>(count);
  const auto whole = arena.make<Whole>(count);
  const auto wholes = measure_wholes(scratch, scene, segments);
  device.for_each(voxels, [=] ROOMCUT_KERNEL(u32 v) {
    if (!loose.has(v)) return of_voxel.set(v, kNone);
    of_voxel.set(v, firsts.begin(root[v]));
    if (root[v] == v) whole.set(of_voxel[v], wholes[loose.voxel(v).patch]);
    bulk.atomic_sum(of_voxel[v], bulk_of(loose, scene.voxels, v));
  });
  const Atoms atoms{count, scene.voxels.size_m, colored, of_voxel, bulk, whole};
  return {atoms, measure_contacts(for_contacts, loose, root, partners, link_count, atoms, segments.part,
                                  scene.regions.of_patch)};
}

Span<u32> join_flat_atoms(Arena& arena, const Atoms& atoms, const Contacts& contacts) {
  return connected_roots(
      arena, atoms.count, contacts.links.count(), [=] ROOMCUT_KERNEL(u32 e, UnionFind sets) {
        const auto is_flat = [&](u32 atom) {
          const Bulk& bulk = atoms.bulk[atom];
          return bulk.moments.count >= kLeastFlatVoxels &&
                 static_cast<float>(bulk.curvature) < kFlatAtomCurvature * kCurvatureScale * kSumSteps *
                                                          static_cast<float>(bulk.moments.count);
        };
        const auto seam = bits_as<Seam>(contacts.seams[e]);
        const auto steps = static_cast<float>(seam.pairs) * kSumSteps;
        if (seam.pairs >= 2 && seam.in_one_region == seam.pairs &&
            static_cast<float>(seam.hue_step + seam.light_step) < kFlatToneStep * steps &&
            static_cast<float>(seam.bend) < kFlatBend * steps && is_flat(contacts.links[e].a) &&
            is_flat(contacts.links[e].b))
          sets.join(contacts.links[e].a, contacts.links[e].b);
      });
}

}  // namespace roomcut::ROOMCUT_TARGET
