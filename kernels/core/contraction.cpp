#include "kernels/core/contraction.hpp"

#include <utility>

#include "kernels/core/key_table.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

constexpr u32 kRun = Device::kStrip < 32 ? Device::kStrip : 32;

ROOMCUT_HD Link link_between(u32 a, u32 b) { return {least(a, b), greatest(a, b)}; }

template <class B>
typename ClusterGraph<B>::Edges make_edges(Arena& arena, std::size_t size) {
  return {arena.make<Link>(size), arena.make<u32>(size), arena.make<u32>(size)};
}

/// Calls `keep(e, its new number)` for each of `edges` that `is_live`, and makes their number the graph's.
template <class B, class IsLive, class Keep>
void pack_edges(Device& device, const ClusterGraph<B>& graph, Count edges, IsLive is_live, Keep keep) {
  Arena scratch(device);
  const u32 runs = edges.capacity / kRun + 1;
  const auto masks = scratch.make<u32>(runs);
  const Ranges kept = lay_out(scratch, runs, [=] ROOMCUT_KERNEL(u32 run) {
    const u32 count = edges.value();
    u32 mask = 0;
    for (u32 e = run * kRun; e < count && e / kRun == run; ++e) mask |= u32{is_live(e)} << e % kRun;
    masks.set(run, mask);
    return count_bits(mask);
  });
  device.for_each(runs, [=] ROOMCUT_KERNEL(u32 run) {
    u32 next = kept.begin(run);
    for (u32 left = masks[run]; left != 0; left &= left - 1)
      keep(run * kRun + count_bits(below_lowest_bit(left)), next++);
    if (run + 1 == runs) graph.live.set(ClusterGraph<B>::kEdges, next);
  });
}

template <class B>
ROOMCUT_KERNEL void clear_slots(const ClusterGraph<B>& graph, std::size_t edge) {
  graph.slots.set(2 * edge, kNone);
  graph.slots.set(2 * edge + 1, kNone);
}

/// Of the edges that join the same grown clusters, the first to reach the table takes the others' borders.
/// Which one that is changes nothing that follows.
template <class B>
void merge_edges(Device& device, const ClusterGraph<B>& graph) {
  const auto edges = graph.edges;
  const auto may_coincide = [=] ROOMCUT_KERNEL(u32 e) {
    const Link link = edges.link[e];
    return link.a != link.b && greatest(graph.grown[link.a], graph.grown[link.b]) == graph.round;
  };
  const auto merge = [=] ROOMCUT_KERNEL(u32 e) {
    const Link link = edges.link[e];
    const u64 key = pack(link.a, link.b);
    const Vicinity near =
        Vicinity::of(link.a, graph.live[ClusterGraph<B>::kNodes], 2 * graph.live[ClusterGraph<B>::kEdges]);
    for (u32 probe = 0;; ++probe) {
      const u32 s = near.slot(key, probe);
      u32 first = graph.slots.atomic_load(s);
      if (first == kNone) first = graph.slots.atomic_cas(s, kNone, e);
      if (first == kNone) return;
      if (pack(edges.link[first].a, edges.link[first].b) != key) continue;
      graph.borders.atomic_sum(edges.place[first], graph.border(e));
      edges.rank.atomic_max(first, ClusterGraph<B>::kUnranked);
      edges.link.set(e, {0, 0});
      return;
    }
  };
  device.for_each(graph.live_edges(), where(may_coincide, merge));
}

}  // namespace

template <class B>
ClusterGraph<B> make_cluster_graph(Arena& arena, View<Link> links, Span<B> borders, View<u32> root,
                                   GraphSize size) {
  const u32 nodes = root.count();
  const ClusterGraph<B> graph{.edges = make_edges<B>(arena, links.size()),
                              .spare = make_edges<B>(arena, links.size()),
                              .borders = borders,
                              .target = arena.make<u32>(nodes),
                              .weight = arena.make<u32>(nodes),
                              .best = arena.make<u64>(nodes),
                              .grown = arena.make<u32>(nodes),
                              .slots = arena.make<u32>(2 * links.size()),
                              .live = arena.make<u32>(3)};
  Device& device = arena.device();
  const Count used_nodes{size.nodes, nodes};
  device.for_each(1, [=] ROOMCUT_KERNEL(u32) {
    graph.live.set(ClusterGraph<B>::kNodes, used_nodes.value());
    graph.live.set(ClusterGraph<B>::kLastJoin, 0);
  });
  device.for_each(used_nodes, [=] ROOMCUT_KERNEL(u32 i) {
    graph.target.set(i, root[i]);
    graph.grown.set(i, root[i] == i ? graph.round : 0);
  });
  const auto is_between = [=]
      ROOMCUT_KERNEL(u32 e) { return links[e].a != links[e].b && root[links[e].a] != root[links[e].b]; };
  const auto enter = [=] ROOMCUT_KERNEL(u32 e, u32 to) {
    graph.edges.link.set(to, link_between(root[links[e].a], root[links[e].b]));
    graph.edges.place.set(to, e);
    graph.edges.rank.set(to, ClusterGraph<B>::kUnranked);
    clear_slots(graph, to);
  };
  pack_edges(device, graph, {size.links, links.count()}, is_between, enter);
  merge_edges(device, graph);
  return graph;
}

template <class B>
void follow_joins(Device& device, const ClusterGraph<B>& graph) {
  const auto edges = graph.edges;
  device.for_each(graph.live_edges(), [=] ROOMCUT_KERNEL(u32 e) {
    const Link link = edges.link[e];
    const u32 a = graph.target[link.a], b = graph.target[link.b];
    edges.link.set(e, link_between(a, b));
    edges.rank.set(e, edges.rank[e] | (0U - (u32{a != link.a} | u32{b != link.b})));
    clear_slots(graph, e);
  });
  merge_edges(device, graph);
}

template <class B>
void drop_dead_edges(Device& device, ClusterGraph<B>& graph) {
  const auto from = graph.edges;
  const auto to = graph.spare;
  const auto is_live = [=] ROOMCUT_KERNEL(u32 e) { return from.link[e].a != from.link[e].b; };
  const auto move = [=] ROOMCUT_KERNEL(u32 e, u32 next) {
    to.link.set(next, from.link[e]);
    to.place.set(next, from.place[e]);
    to.rank.set(next, from.rank[e]);
  };
  pack_edges(device, graph, graph.live_edges(), is_live, move);
  std::swap(graph.edges, graph.spare);
}

template <class B>
void end_if_settled(Device& device, const ClusterGraph<B>& graph) {
  device.for_each(1, [=] ROOMCUT_KERNEL(u32) {
    if (graph.live[ClusterGraph<B>::kLastJoin] == graph.round) return;
    graph.live.set(ClusterGraph<B>::kEdges, 0);
    graph.live.set(ClusterGraph<B>::kNodes, 0);
  });
}

// The lighter cluster is the one that joins, so a chain is no longer than the logarithm of the weight.
void find_roots(Device& device, View<u32> target, Span<u32> root, Count nodes) {
  device.for_each(nodes, [=] ROOMCUT_KERNEL(u32 i) {
    u32 up = target[target[i]];
    while (target[up] != up) up = target[up];
    root.set(i, up);
  });
}

template ClusterGraph<Border> make_cluster_graph(Arena&, View<Link>, Span<Border>, View<u32>, GraphSize);
template void follow_joins(Device&, const ClusterGraph<Border>&);
template void drop_dead_edges(Device&, ClusterGraph<Border>&);
template void end_if_settled(Device&, const ClusterGraph<Border>&);

template ClusterGraph<WideBorder> make_cluster_graph(Arena&, View<Link>, Span<WideBorder>, View<u32>,
                                                     GraphSize);
template void follow_joins(Device&, const ClusterGraph<WideBorder>&);
template void drop_dead_edges(Device&, ClusterGraph<WideBorder>&);
template void end_if_settled(Device&, const ClusterGraph<WideBorder>&);

}  // namespace roomcut::ROOMCUT_TARGET
