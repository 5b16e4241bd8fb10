#include "host/graph/draft.hpp"

#include <algorithm>

#include "host/shapes/describe.hpp"

namespace roomcut::relations {
namespace {

using namespace shapes;

// A plane is no thicker than this, nor than this share of its width.
constexpr double kPlaneThicknessM = 0.1;
constexpr double kPlaneThinness = 0.2;
// Noise makes the extents of things that only meet overlap by up to this.
constexpr double kNoiseOverlapM = 0.03;
// The paper's tau: extents are apart if together they span this share of their lengths' sum.
constexpr double kPaperSpan = 0.8;

NodeType type_of(const Solid& solid) {
  const auto is_thin = [](double thickness, double width) {
    return thickness <= kPlaneThicknessM && thickness < kPlaneThinness * width;
  };
  if (is_plane(solid.segment))
    return solid.segment.structure == kWall ? NodeType::kVerticalPlane : NodeType::kHorizontalPlane;
  if (is_thin(solid.size.z, solid.size.y)) return NodeType::kHorizontalPlane;
  return is_thin(solid.size.y, std::min(solid.size.x, solid.size.z)) ? NodeType::kVerticalPlane
                                                                     : NodeType::kSolid;
}

Node make_node(const MeasuredObject& shape, const Solid& solid) {
  const auto [x, y, z] = shape.box.size;
  return {.kind = is_plane(solid.segment) ? static_cast<NodeKind>(shape.structure) : NodeKind::kObject,
          .type = type_of(solid),
          .object = shape.id,
          .storey = shape.storey,
          .points = shape.points,
          .centroid = shape.centroid,
          .box = shape.box,
          .area = std::max({x * y, x * z, y * z}),
          .volume = x * y * z};
}

/// How far the middle of one interval is past that of another, or 0 if they overlap. One number for each axis
/// cannot hold two opposite directions.
double offset_of(Vec2d own, Vec2d other, Rules rules) {
  const double offset = (own.x + own.y - other.x - other.y) / 2;
  const double span = std::max(own.y, other.y) - std::min(own.x, other.x);
  const double lengths = own.y - own.x + other.y - other.x;
  if (rules == Rules::kPaper) {
    const bool one_spans_the_other = (own.x - other.x) * (own.y - other.y) <= 0;
    return span >= kPaperSpan * lengths && !one_spans_the_other ? offset : 0;
  }
  const double gap = span - lengths;
  return gap > 0 || (gap > -kNoiseOverlapM && std::abs(offset) > kNoiseOverlapM) ? offset : 0;
}

void add_objects(Draft& draft) {
  auto plane = draft.graph.geometry.planes.begin();
  for (u32 k = 0; k < draft.objects; ++k) {
    Node& node = draft.graph.nodes.emplace_back(make_node(draft.graph.geometry.objects[k], draft.solids[k]));
    if (node.kind != NodeKind::kObject) node.area = (plane++)->area;
  }
}

void add_parts(Draft& draft) {
  const std::vector<Solid> parts = make_solids(draft.found.parts);
  const std::vector<MeasuredObject> shapes = describe_boxes(parts, draft.graph.geometry.frame);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const u32 whole = draft.found.object_of[draft.objects + k];
    Node node = make_node(shapes[k], parts[k]);
    node.kind = NodeKind::kPart;
    node.part = shapes[k].id;
    node.object = draft.graph.nodes[whole].object;
    node.storey = draft.graph.nodes[whole].storey;
    draft.graph.edges.push_back({draft.graph.nodes.size(), Relation::kPartOf, whole, {}});
    draft.graph.nodes.push_back(node);
  }
  draft.solids.insert(draft.solids.end(), parts.begin(), parts.end());
}

void state_nodes(Draft& draft) {
  for (const Node& node : draft.graph.nodes) {
    NodeFacts& facts = draft.facts.nodes.emplace_back();
    facts.add(kLoose + static_cast<u32>(node.kind));
    facts.add(kSolid + static_cast<u32>(node.type));
    facts.values.set(kArea, node.area * draft.metres * draft.metres);
    facts.values.set(kVolume, node.volume * draft.metres * draft.metres * draft.metres);
  }
}

}  // namespace

Draft::Draft(const Findings& findings, const Frame& frame, Rules rules)
    : found(findings),
      metres(metres_in(frame.unit)),
      solids(make_solids(found.objects)),
      objects(static_cast<u32>(solids.size())) {
  graph.rules = rules;
  graph.touch_m = found.touch_m;
  graph.geometry = describe(found.objects, frame);
  add_objects(*this);
  add_parts(*this);
  state_nodes(*this);
}

Values& Draft::add_pair(u32 reference, u32 target) {
  return facts.pairs.emplace_back(PairFacts{reference, target, {}}).values;
}

Values& Draft::add_neighbours(u32 first, u32 second, double distance_m) {
  Values& values = add_pair(first, second);
  const Extent& a = solids[first].segment.extent;
  const Extent& b = solids[second].segment.extent;
  values.set(kDistance, rounded(distance_m));
  values.set(kOffsetX, offset_of({a.low.x, a.high.x}, {b.low.x, b.high.x}, graph.rules));
  values.set(kOffsetY, offset_of({a.low.y, a.high.y}, {b.low.y, b.high.y}, graph.rules));
  values.set(kOffsetZ, offset_of({a.low.z, a.high.z}, {b.low.z, b.high.z}, graph.rules));
  return values;
}

double Draft::gap_between(u32 a, u32 b) const {
  const auto nodes_of = [](const Gap& gap) { return pack(gap.first, gap.second); };
  const u64 nodes = pack(std::min(a, b), std::max(a, b));
  const auto gap = std::ranges::lower_bound(found.gaps, nodes, {}, nodes_of);
  return gap != found.gaps.end() && nodes_of(*gap) == nodes ? std::min(gap->distance_m, kNearM) : kNearM;
}

}  // namespace roomcut::relations
