#include "kernels/slices/linking.hpp"

#include "kernels/core/union_find.hpp"
#include "kernels/slices/shape_context.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Added to both widths, since a thin bar's may change by a cell from one slice to the next.
constexpr float kSlackCells = 1;
// This share of the shorter profile's length is added too, or a board's thickness would decide.
constexpr float kSlackShare = 0.25F;

ROOMCUT_HD float ratio(float a, float b) { return least(a, b) / greatest(a, b); }

ROOMCUT_KERNEL float scale_ratio(const Profiles& profiles, u32 a, u32 b, Rules rules) {
  if (rules == Rules::kPaper) return ratio(profiles.box_area(a), profiles.box_area(b));
  const float length_a = profiles.greatest_width(a) + kSlackCells;
  const float length_b = profiles.greatest_width(b) + kSlackCells;
  const float slack = kSlackCells + kSlackShare * least(length_a, length_b);
  float worst = ratio(length_a, length_b);
  for (u32 k = 0; k < Profiles::kDirections; ++k)
    worst = least(worst, ratio(profiles.width(a, k) + slack, profiles.width(b, k) + slack));
  return worst;
}

}  // namespace

Span<u32> link_profiles(Arena& arena, const Cells& cells, const Profiles& profiles, const Likeness& likeness,
                        View<u32> plane) {
  Device& device = arena.device();
  Arena scratch(device);
  const Curves curves = likeness.shape_weight > 0 ? trace_curves(scratch, cells, profiles, plane) : Curves{};
  const auto contacts = make_cluster_graph<Border>(
      scratch, cells.links, scratch.filled<Border>(cells.links.size(), {1, 1}), profiles.of_cell);
  const auto next = scratch.filled<u64>(cells.count);
  const auto last = scratch.filled<u64>(cells.count);
  device.for_each(contacts.live_edges(), [=] ROOMCUT_KERNEL(u32 e) {
    const Link link = contacts.edges.link[e];
    if (link.a == link.b || (!plane.empty() && (plane[link.a] != kNone || plane[link.b] != kNone))) return;
    const Section a = profiles.slicing.of_cell[link.a];
    const Section b = profiles.slicing.of_cell[link.b];
    if (a.slice == b.slice || (profiles.slicing.upright && (a.group != b.group || a.group == kNone))) return;
    const u32 before = a.slice < b.slice ? link.a : link.b;
    const u32 after = link.a ^ link.b ^ before;
    next.atomic_max(before, pack(contacts.border(e).length, after));
    last.atomic_max(after, pack(contacts.border(e).length, before));
  });
  // How much each profile's shape may differ from the next one's; nothing where they cannot be linked.
  const auto leeway = scratch.make<float>(cells.count);
  device.for_each(cells.count, [=] ROOMCUT_KERNEL(u32 c) {
    const u32 after = low_of(next[c]);
    const bool mutual = next[c] != 0 && low_of(last[after]) == c;
    leeway.set(c,
               mutual ? likeness.most_difference - (1 - scale_ratio(profiles, c, after, likeness.rules)) : 0);
  });
  if (likeness.shape_weight > 0) {
    device.for_each_group(cells.count, [=] ROOMCUT_KERNEL(Group & group, u32 c) {
      // The shape distance is 0 to 1, so the scales often settle it.
      const float left = leeway[c];
      if (left <= 0 || left > likeness.shape_weight) return;
      const float taken = likeness.shape_weight * shape_distance(group, curves, c, low_of(next[c]));
      group.once([&] { leeway.set(c, left - taken); });
    });
  }
  return connected_roots(arena, cells.count, cells.count, [=] ROOMCUT_KERNEL(u32 c, UnionFind sets) {
    sets.join(c, profiles.of_cell[c]);
    if (leeway[c] > 0) sets.join(c, low_of(next[c]));
  });
}

}  // namespace roomcut::ROOMCUT_TARGET
