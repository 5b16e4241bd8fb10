#include "host/graph/assemble.hpp"

#include <algorithm>
#include <tuple>

#include "host/graph/draft.hpp"

namespace roomcut::relations {
namespace {

void add_edges(Draft& draft, const std::vector<Rule>& rules) {
  std::vector<Edge>& edges = draft.graph.edges;
  for (const PairFacts& pair : draft.facts.pairs) {
    for (const Relation relation : infer(rules, draft.facts.nodes, pair)) {
      Edge& edge = edges.emplace_back(Edge{pair.reference, relation, pair.target, {}});
      if (relation == Relation::kAdjacent || std::ranges::count(kProximities, relation) == 0) continue;
      if (edge.source > edge.target) std::swap(edge.source, edge.target);
      edge.distance = pair.values[kDistance] / draft.metres;
    }
  }
  // Two rules may conclude one edge.
  const auto triple = [](const Edge& edge) { return std::tie(edge.source, edge.target, edge.relation); };
  std::ranges::sort(edges, {}, triple);
  edges.erase(std::ranges::unique(edges, {}, triple).begin(), edges.end());
}

}  // namespace

SceneGraph assemble(const Findings& found, const Frame& frame, Rules rules) {
  Draft draft(found, frame, rules);
  const std::vector<Rule> list = make_rules(rules, found.touch_m);
  if (rules == Rules::kPaper) {
    state_paper_facts(draft, list);
  } else {
    state_default_facts(draft);
  }
  add_edges(draft, list);
  draft.graph.facts = std::make_shared<const SceneGraph::Facts>(std::move(draft.facts));
  return std::move(draft.graph);
}

}  // namespace roomcut::relations
