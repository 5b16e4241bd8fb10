#include "kernels/parts/contacts.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

/// A voxel has at most 26 neighbours and 4 bridges.
ROOMCUT_KERNEL u32 find_linked(const Loose& loose, View<u32> root, u32 v) {
  const u32 own = root[v], object = loose.object[v], touching = loose.neighbours.touching[v];
  u32 linked = 0, k = 0;
  loose.neighbours.around(v, [&](u32 u) {
    const u32 later = u32{root[u] > own} | (u32{k >= touching} & u32{root[u] != own});
    linked |= (later & u32{loose.object[u] == object}) << k++;
  });
  return linked;
}

/// Of one pair of voxels, but for what their patches share. `place` is a's, in the units of Moments.
ROOMCUT_HD Seam seam_between(const Loose::Voxel& a, const Loose::Voxel& b, Triple<u32> place, float per_m) {
  const Vec3 offset = a.position - b.position, tones = a.tone - b.tone;
  const Vec3 in_voxels = offset * per_m;
  const float along_a = dot(a.outward, in_voxels), along_b = dot(b.outward, in_voxels);
  // Each is from 0 to a few voxels or tones, so it needs neither a clamp nor a floor.
  // NOLINTNEXTLINE(bugprone-incorrect-roundings)
  const auto steps = [](float value) { return static_cast<i32>(value * kSumSteps + 0.5F); };
  place = place - (offset * (Moments::kUnitsPerMetre / 2)).as<i32>().as<u32>();
  return {.pairs = 1,
          .convexity = static_cast<i32>((along_a - along_b) * kSumSteps),
          .in_one_piece = 0,
          .place_x = place.x,
          .in_one_region = 0,
          .place_y = place.y,
          .bend = steps(1 - fabsf(dot(a.outward, b.outward))),
          .place_z = place.z,
          .step = steps(fabsf(along_a) + fabsf(along_b)),
          .gap = steps(length(in_voxels)),
          .hue_step = steps(fabsf(tones.x) + fabsf(tones.y)),
          .light_step = steps(fabsf(tones.z))};
}

}  // namespace

Partners find_partners(Arena& arena, const Loose& loose, View<u32> root) {
  Device& device = arena.device();
  const u32 voxels = root.count();
  const auto linked = arena.make<u32>(voxels);
  const auto starts = arena.filled<u32>(std::size_t{voxels} + 1);
  const auto offset = arena.make<u32>(voxels);
  device.for_each(voxels, [=] ROOMCUT_KERNEL(u32 v) {
    linked.set(v, loose.has(v) ? find_linked(loose, root, v) : 0);
    if (linked[v] != 0) offset.set(v, starts.atomic_add(root[v], count_bits(linked[v])));
  });
  device.exclusive_scan(starts);
  // Only a third of it at most is touched.
  const auto met = arena.make<u32>(loose.neighbours.voxel.size());
  device.for_each(voxels, [=] ROOMCUT_KERNEL(u32 v) {
    if (linked[v] == 0) return;
    u32 next = starts[root[v]] + offset[v];
    for (u32 left = linked[v]; left != 0; left &= left - 1)
      met.set(next++, root[loose.neighbours.first_of(v, left)]);
  });
  const Partners partners{linked, {starts}, met, {}};
  return {linked, partners.rows, met, lay_out(arena, voxels, [=] ROOMCUT_KERNEL(u32 atom) {
            u32 count = 0;
            for (u32 other = partners.next(atom, 0); other != kNone; other = partners.next(atom, other + 1))
              ++count;
            return count;
          })};
}

Contacts measure_contacts(Arena& arena, const Loose& loose, View<u32> root, const Partners& partners,
                          u32 count, const Atoms& atoms, View<u32> piece, View<u32> region) {
  Device& device = arena.device();
  const auto links = arena.make<Link>(count);
  const auto seams = arena.filled<WideBorder>(count);
  const auto atom_of = atoms.of_voxel;
  device.for_each(root.count(), [=] ROOMCUT_KERNEL(u32 v) {
    for (u32 e = partners.links.begin(v), from = 0; e < partners.links.end(v); ++e, ++from) {
      from = partners.next(v, from);
      links.set(e, {least(atom_of[v], atom_of[from]), greatest(atom_of[v], atom_of[from])});
    }
  });
  const float per_m = 1 / atoms.voxel_m;
  device.for_each(root.count(), [=] ROOMCUT_KERNEL(u32 v) {
    if (partners.linked[v] == 0) return;
    const Loose::Voxel a = loose.voxel(v);
    const auto place = round_to_int(a.position * Moments::kUnitsPerMetre).as<u32>();
    const u32 own = atom_of[v], first = partners.links.begin(root[v]), end = partners.links.end(root[v]);
    for (u32 left = partners.linked[v]; left != 0; left &= left - 1) {
      const u32 u = loose.neighbours.first_of(v, left);
      u32 link = first;
      for (u32 e = first; e < end; ++e) link += u32{(links[e].a ^ links[e].b ^ own) < atom_of[u]};
      const Loose::Voxel& b = loose.voxel(u);
      Seam seam = seam_between(a, b, place, per_m);
      seam.in_one_piece = piece[a.patch] == piece[b.patch];
      seam.in_one_region = region[a.patch] == region[b.patch];
      seams.atomic_sum(link, bits_as<WideBorder>(seam));
    }
  });
  return {links, seams};
}

}  // namespace roomcut::ROOMCUT_TARGET
