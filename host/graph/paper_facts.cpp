#include "host/graph/draft.hpp"
#include "host/shapes/extent_tree.hpp"
#include "roomcut/error.hpp"

namespace roomcut::relations {
namespace {

using namespace shapes;

// A room has under 200 components within 3 m of each.
constexpr std::size_t kFreePairs = 5'000'000;
constexpr std::size_t kPairsPerNode = 1000;

void classify_components(Draft& draft, const std::vector<Rule>& rules) {
  std::vector<bool> has_parts(draft.graph.nodes.size());
  for (std::size_t n = draft.objects; n < has_parts.size(); ++n) has_parts[draft.found.object_of[n]] = true;
  for (std::size_t n = 0; n < has_parts.size(); ++n) {
    if (!has_parts[n]) draft.facts.nodes[n].add(kComponent);
  }
  classify(rules, draft.facts.nodes);
  for (std::size_t n = 0; n < has_parts.size(); ++n)
    draft.graph.nodes[n].size_class = draft.facts.nodes[n].is(kClassI)    ? 1
                                      : draft.facts.nodes[n].is(kClassII) ? 2
                                                                          : 0;
}

/// Those that are close, and those of one class whose centroids are.
void state_components_pairs(Draft& draft) {
  const auto add = [&](u32 first, u32 second, double gap_m) {
    draft.add_neighbours(first, second, gap_m)
        .set(kCentroidDistance, rounded(norm(draft.solids[first].centroid - draft.solids[second].centroid)));
  };
  for (const Gap& gap : draft.found.gaps) {
    if (gap.distance_m < kNearM && draft.facts.nodes[gap.first].is(kComponent))
      add(gap.first, gap.second, gap.distance_m);
  }
  for (const auto& [size, reach_m] : {std::pair(kClassI, kLargeAdjacentM), {kClassII, kSmallAdjacentM}}) {
    std::vector<u32> members;
    std::vector<Extent> centroids;
    for (u32 n = 0; n < draft.solids.size(); ++n) {
      if (!draft.facts.nodes[n].is(size)) continue;
      members.push_back(n);
      centroids.push_back({draft.solids[n].centroid, draft.solids[n].centroid});
    }
    const ExtentTree tree(centroids);
    for (u32 i = 0; i < members.size(); ++i) {
      for (const u32 j : tree.meeting(centroids[i].grown({reach_m, reach_m, reach_m}))) {
        if (j > i && norm(centroids[i].low - centroids[j].low) < reach_m &&
            draft.gap_between(members[i], members[j]) == kNearM)
          add(members[i], members[j], kNearM);
      }
      if (draft.facts.pairs.size() > kFreePairs + kPairsPerNode * std::size_t{i})
        throw Error(
            "too many parts are adjacent by the paper's rules; use the default ones, or check the unit");
    }
  }
}

}  // namespace

void state_paper_facts(Draft& draft, const std::vector<Rule>& rules) {
  classify_components(draft, rules);
  state_components_pairs(draft);
}

}  // namespace roomcut::relations
