// Agglomerative clustering of a graph by best edge, in a bounded number of rounds with no host wait.
#pragma once

#include "kernels/core/device.hpp"
#include "kernels/core/math.hpp"
#include "kernels/core/ranges.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The two ends of an edge, the smaller first.
struct Link {
  u32 a, b;
};

/// What two clusters share. Merging clusters adds up their borders with a third.
struct Border {
  using Word = u32;
  u32 length;
  u32 closed;  ///< how much of the length speaks for a merge
};

/// A border that sums more, for a rule that gives the words their meaning.
struct WideBorder {
  using Word = u64;
  Array<u64, 6> words;
};

/// How many of the nodes and links are in use, where only the device knows; empty spans mean all.
struct GraphSize {
  View<u32> nodes, links;
};

/// Edges between clusters, which are named by their roots, with at most one edge for a pair. `B` is one
/// of the two kinds of border.
template <class B>
struct ClusterGraph {
  /// The rank of an edge that is new, or whose border has grown.
  static constexpr u32 kUnranked = kNone;

  struct Edges {
    Span<Link> link;  ///< a dead edge has a == b
    Span<u32> place;  ///< in `borders`
    Span<u32> rank;   ///< 0 if the clusters may not merge
  };
  /// The places in `live`.
  enum Live : u8 { kEdges, kNodes, kLastJoin };

  /// How many edges or nodes a round covers: none once the graph has settled.
  Count live_edges() const { return {live.slice(kEdges, 1), edges.link.count()}; }
  Count live_nodes() const { return {live.slice(kNodes, 1), target.count()}; }

  ROOMCUT_KERNEL const B& border(u32 edge) const { return borders[edges.place[edge]]; }
  /// Whether the cluster is new, or was joined in the last round.
  ROOMCUT_KERNEL bool has_grown(u32 cluster) const { return grown[cluster] == round; }
  /// Of equals, the second.
  ROOMCUT_KERNEL u32 heavier(Link link) const { return weight[link.a] > weight[link.b] ? link.a : link.b; }
  /// The heavier cluster that its best edge leads to, or itself.
  ROOMCUT_KERNEL u32 wish(u32 cluster) const {
    const u32 other = best[cluster] != 0 ? low_of(best[cluster]) : cluster;
    return pack(weight[other], other) > pack(weight[cluster], cluster) ? other : cluster;
  }

  Edges edges, spare;
  Span<B> borders;
  Span<u32> target;  ///< the cluster that each node has joined, or itself
  Span<u32> weight;  ///< of each cluster
  Span<u64> best;    ///< each cluster's best edge: its rank over the other end
  Span<u32> grown;   ///< the round that followed each cluster's last change
  Span<u32> slots;   ///< a hash table of edges, with two slots for each
  Span<u32> live;
  u32 round = 1;
};

/// The graph of the clusters that `root` names. It sums in `borders`.
template <class B>
ClusterGraph<B> make_cluster_graph(Arena& arena, View<Link> links, Span<B> borders, View<u32> root,
                                   GraphSize size = {});
/// Renames the edges of the clusters that joined, and merges those that then coincide.
template <class B>
void follow_joins(Device& device, const ClusterGraph<B>& graph);
template <class B>
void drop_dead_edges(Device& device, ClusterGraph<B>& graph);
/// Empties the later rounds if the last one joined nothing.
template <class B>
void end_if_settled(Device& device, const ClusterGraph<B>& graph);
/// Names each node's cluster.
void find_roots(Device& device, View<u32> target, Span<u32> root, Count nodes);

/// Ends a round. It sends clusters to their best partners, in stars only, so that each was scored against the
/// one that it joins, and calls `on_join(cluster, partner)` for each.
template <class B, class OnJoin>
void choose_joins(Device& device, ClusterGraph<B>& last, OnJoin on_join) {
  ++last.round;
  const ClusterGraph<B> graph = last;
  const auto has_edge = [=] ROOMCUT_KERNEL(u32 i) { return graph.best[i] != 0; };
  const auto join = [=] ROOMCUT_KERNEL(u32 i) {
    const u32 partner = graph.wish(i);
    if (partner == i || graph.wish(partner) != partner) return;
    graph.target.set(i, partner);
    graph.grown.atomic_max(partner, graph.round);
    graph.live.atomic_max(ClusterGraph<B>::kLastJoin, graph.round);
    on_join(i, partner);
  };
  device.for_each(graph.live_nodes(), where(has_edge, join));
}

/// Only the first `used` values are copied.
template <class T>
Span<std::remove_const_t<T>> copy_of(Arena& arena, Span<T> values, Count used) {
  const auto copy = arena.make<std::remove_const_t<T>>(values.size());
  arena.device().for_each(used, [=] ROOMCUT_KERNEL(u32 i) { copy.set(i, values[i]); });
  return copy;
}

/// Scores within 6% rank alike and are ordered at random: a strip whose scores rise steadily would
/// otherwise shrink by one node a round.
ROOMCUT_HD inline u32 rank_of(float score, Link link) {
  constexpr u32 kRandomBits = (1U << 19) - 1;
  return score > 0 ? (ordered(score) & ~kRandomBits) | (scrambled(pack(link.a, link.b)) & kRandomBits) : 0;
}

/// A rule's optional members, or what holds without them.
template <class Rule>
struct Extras {
  static u32 least_rank(const Rule& rule, u32 round) {
    if constexpr (requires { rule.least_score(round); }) {
      return rank_of(rule.least_score(round), {});
    } else {
      return 0;
    }
  }
  ROOMCUT_HD static constexpr float slight_growth() {
    if constexpr (requires { Rule::kSlightGrowth; }) {
      return Rule::kSlightGrowth;
    } else {
      return 0;
    }
  }
  ROOMCUT_KERNEL static Link local(const Rule& rule, Link link) {
    if constexpr (requires { rule.local(link); }) {
      return rule.local(link);
    } else {
      return link;
    }
  }
};

/// What is kept of each cluster from round to round.
template <class Rule>
struct Clusters {
  Span<typename Rule::Node> sums;
  Span<typename Rule::Shape> shapes;
  Span<u32> ranked_weight;  ///< its weight when all of its edges were last scored
  Span<u32> ranked_round;
};

/// Gives the clusters that have grown their shapes, and forgets the best edges.
template <class Rule, class B>
void reshape_clusters(Device& device, const ClusterGraph<B>& graph, const Rule& rule,
                      const Clusters<Rule>& clusters) {
  const auto has_grown = [=] ROOMCUT_KERNEL(u32 i) {
    graph.best.set(i, 0);
    return graph.has_grown(i);
  };
  const auto reshape = [=] ROOMCUT_KERNEL(u32 i) {
    const auto shape = rule.shape(clusters.sums[i], i);
    clusters.shapes.set(i, shape);
    graph.weight.set(i, shape.weight);
    if (graph.round > 1 &&
        static_cast<float>(shape.weight) <
            (1 + Extras<Rule>::slight_growth()) * static_cast<float>(clusters.ranked_weight[i]))
      return;
    clusters.ranked_weight.set(i, shape.weight);
    clusters.ranked_round.set(i, graph.round);
  };
  device.for_each(graph.live_nodes(), where(has_grown, reshape));
}

/// Each cluster's most promising edge to a heavier one: the promise over the other end.
template <class Rule, class B>
View<u64> find_favourites(Arena& arena, const ClusterGraph<B>& graph, const Rule& rule) {
  const auto favourite = arena.filled<u64>(graph.target.size());
  const auto edges = graph.edges;
  const auto is_live = [=] ROOMCUT_KERNEL(u32 e) { return edges.link[e].a != edges.link[e].b; };
  const auto offer = [=] ROOMCUT_KERNEL(u32 e) {
    const Link link = edges.link[e];
    const u32 heavy = graph.heavier(link);
    favourite.atomic_max(link.a ^ link.b ^ heavy, pack(ordered(rule.promise(graph.border(e))), heavy));
  };
  arena.device().for_each(graph.live_edges(), where(is_live, offer));
  return favourite;
}

/// Scores the edges that have changed, or only the favourites among them if there are any, and leaves each
/// cluster's best in `graph.best`.
template <class Rule, class B>
void find_best_edges(Device& device, const ClusterGraph<B>& graph, const Rule& rule,
                     const Clusters<Rule>& clusters, View<u64> favourite, u32 least_rank) {
  const auto edges = graph.edges;
  const auto counts = [=] ROOMCUT_KERNEL(u32 e) {
    const Link link = edges.link[e];
    if (link.a == link.b) return false;
    const bool stale = greatest(clusters.ranked_round[link.a], clusters.ranked_round[link.b]) == graph.round;
    edges.rank.set(e, edges.rank[e] | (0U - u32{stale}));
    if (favourite.empty()) return edges.rank[e] > least_rank;
    const u32 heavy = graph.heavier(link);
    const bool waits = (u32{edges.rank[e] == ClusterGraph<B>::kUnranked} &
                        u32{low_of(favourite[link.a ^ link.b ^ heavy]) != heavy}) != 0;
    return (u32{edges.rank[e] > least_rank} & u32{!waits}) != 0;
  };
  const auto offer = [=] ROOMCUT_KERNEL(u32 e) {
    const Link link = edges.link[e];
    if (edges.rank[e] == ClusterGraph<B>::kUnranked) {
      const u32 heavy = graph.heavier(link);
      const float score =
          rule.score(clusters.shapes[heavy], clusters.shapes[link.a ^ link.b ^ heavy], graph.border(e));
      edges.rank.set(e, rank_of(score, Extras<Rule>::local(rule, link)));
    }
    const u32 rank = edges.rank[e];
    if (rank <= least_rank) return;
    graph.best.atomic_max(link.a, pack(rank, link.b));
    graph.best.atomic_max(link.b, pack(rank, link.a));
  };
  device.for_each(graph.live_edges(), where(counts, offer));
}

/// Merges clusters, best edge first, while `rule` allows it, and returns each root's summed node. It sums in
/// `borders`.
///
/// A rule has a summable `Node`, given for each node by `node(i)`; a `Shape` with a `weight`, made by
/// `shape(sum, root)`; and `score(heavier, lighter, border)`, above zero where the two may merge.
/// The heavier cluster keeps its root. About a third of the clusters that can merge do so each round.
///
/// A rule may also have:
/// - `least_score(round)`: edges that score less wait for a later round;
/// - `kHastyRounds` and `promise(border)`, for a score that is dear: in so many first rounds, a cluster
///   has only its most promising edge scored;
/// - `kSlightGrowth`: a cluster's edges keep their scores until its weight has grown by this share;
/// - `local(link)`: the link as it breaks ties, for a graph that is several set side by side.
template <class Rule, class B>
View<typename Rule::Node> contract_in_place(Arena& arena, View<Link> links, Span<B> borders, Span<u32> root,
                                            u32 rounds, Rule rule, GraphSize size = {}) {
  using Node = typename Rule::Node;
  Device& device = arena.device();
  const auto sums = arena.filled<Node>(root.size());
  device.sum_by({size.nodes, root.count()}, sums,
                [=] ROOMCUT_KERNEL(u32 i, Adder<Node> add) { add(root[i], rule.node(i)); });

  Arena scratch(device);
  const Clusters<Rule> clusters{sums, scratch.make<typename Rule::Shape>(root.size()),
                                scratch.make<u32>(root.size()), scratch.make<u32>(root.size())};
  auto graph = make_cluster_graph(scratch, links, borders, root, size);
  const auto add_up = [=] ROOMCUT_KERNEL(u32 i, u32 partner) { sums.atomic_sum(partner, sums[i]); };
  for (u32 round = 0; round < rounds; ++round) {
    if (round % 3 == 0 && round <= 12 && links.size() > Device::kElementsAtOnce)
      drop_dead_edges(device, graph);
    reshape_clusters(device, graph, rule, clusters);
    Arena for_round(device);
    View<u64> favourite;
    if constexpr (requires { Rule::kHastyRounds; }) {
      if (round < Rule::kHastyRounds) favourite = find_favourites(for_round, graph, rule);
    }
    const u32 least_rank = Extras<Rule>::least_rank(rule, round);
    find_best_edges(device, graph, rule, clusters, favourite, least_rank);
    choose_joins(device, graph, add_up);
    if (round + 1 == rounds) break;
    if (least_rank == 0 && favourite.empty() && round % 2 == 1) end_if_settled(device, graph);
    follow_joins(device, graph);
  }
  find_roots(device, graph.target, root, {size.nodes, root.count()});
  return sums;
}

/// The same, on a copy of the borders.
template <class Rule, class B>
View<typename Rule::Node> contract(Arena& arena, View<Link> links, Span<B> borders, Span<u32> root,
                                   u32 rounds, Rule rule, GraphSize size = {}) {
  Arena scratch(arena.device());
  return contract_in_place(arena, links, copy_of(scratch, borders, {size.links, links.count()}), root, rounds,
                           rule, size);
}

}  // namespace roomcut::ROOMCUT_TARGET
