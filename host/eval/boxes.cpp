#include "host/eval/boxes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "host/shapes/describe.hpp"

namespace roomcut::eval {
namespace {

constexpr double kLeastIou = 0.7;  // the paper's
// A box is at least this share of its longest side thick, so that a perfect plane has a volume.
constexpr double kThinnest = 1e-3;
// One box grows by this share, so that no face of it lies in a face of the other and counts twice.
constexpr double kGrowth = 1e-8;

using shapes::to_vec;

struct Solid {
  Solid(const OrientedBox& box, Vec3d origin, double growth) : centre(to_vec(box.centre) - origin) {
    const double longest = std::ranges::max(box.size);
    for (u32 k = 0; k < 3; ++k) {
      axis[k] = to_vec(box.axes[k]);
      half[k] = (std::max(box.size[k], kThinnest * longest) + (growth * longest)) / 2;
    }
  }

  double volume() const { return 8 * half[0] * half[1] * half[2]; }

  /// What lies inside this box of a convex polygon.
  std::vector<Vec3d> clip(std::vector<Vec3d> polygon) const {
    for (u32 face = 0; face < 6; ++face) {
      const Vec3d outward = axis[face / 2] * (face % 2 == 0 ? 1 : -1);
      const auto depth = [&](Vec3d p) { return half[face / 2] - dot(p - centre, outward); };
      std::vector<Vec3d> kept;
      for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec3d a = polygon[i];
        const Vec3d b = polygon[(i + 1) % polygon.size()];
        if (depth(a) >= 0) kept.push_back(a);
        if ((depth(a) >= 0) != (depth(b) >= 0))
          kept.push_back(a + (b - a) * (depth(a) / (depth(a) - depth(b))));
      }
      polygon = std::move(kept);
    }
    return polygon;
  }

  /// The signed volume of the pyramids from the origin over those parts of its faces that lie in `other`.
  double pyramids_in(const Solid& other) const {
    double sum = 0;
    for (u32 face = 0; face < 6; ++face) {
      const u32 k = face / 2;
      const Vec3d outward = axis[k] * (face % 2 == 0 ? 1 : -1);
      const Vec3d middle = centre + outward * half[k];
      const Vec3d u = axis[(k + 1) % 3] * half[(k + 1) % 3];
      const Vec3d v = axis[(k + 2) % 3] * half[(k + 2) % 3];
      const auto polygon = other.clip({middle + u + v, middle - u + v, middle - u - v, middle + u - v});
      double twice_area = 0;
      for (std::size_t i = 2; i < polygon.size(); ++i)
        twice_area += dot(outward, cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]));
      sum += std::abs(twice_area) * dot(outward, middle) / 6;
    }
    return sum;
  }

  Vec3d centre;
  std::array<Vec3d, 3> axis{};
  std::array<double, 3> half{};
};

struct Match {
  double iou;
  std::size_t predicted, truth;
};

/// Every pair that overlaps enough. Each of the two then holds the other's centre, which prunes the search.
std::vector<Match> match_boxes(const std::vector<OrientedBox>& predicted,
                               const std::vector<OrientedBox>& truth) {
  std::multimap<double, std::size_t> by_x;
  for (std::size_t p = 0; p < predicted.size(); ++p) by_x.emplace(predicted[p].centre[0], p);
  const auto radius = [](const OrientedBox& box) {
    return std::hypot(box.size[0], box.size[1], box.size[2]) / 2;
  };
  std::vector<Match> matches;
  for (std::size_t t = 0; t < truth.size(); ++t) {
    const double reach = radius(truth[t]);
    const double x = truth[t].centre[0];
    for (auto next = by_x.lower_bound(x - reach); next != by_x.end() && next->first <= x + reach; ++next) {
      const OrientedBox& box = predicted[next->second];
      const Vec3d apart = to_vec(box.centre) - to_vec(truth[t].centre);
      if (std::sqrt(dot(apart, apart)) > std::min(reach, radius(box))) continue;
      if (const double iou = box_iou(box, truth[t]); iou >= kLeastIou)
        matches.push_back({iou, next->second, t});
    }
  }
  return matches;
}

std::vector<OrientedBox> boxes_of(const std::vector<Node>& nodes) {
  std::vector<OrientedBox> boxes(nodes.size());
  std::ranges::transform(nodes, boxes.begin(), &Node::box);
  return boxes;
}

using Triplet = std::tuple<std::size_t, Relation, std::size_t>;

/// A symmetric relation or a direction says the same from either end, so it is stated from the lower.
Triplet triplet_of(std::size_t source, Relation relation, std::size_t target) {
  const bool one_way =
      relation == Relation::kSupports || relation == Relation::kHangsOn || relation == Relation::kPartOf;
  if (one_way || source <= target) return {source, relation, target};
  const int ends = static_cast<int>(direction(-1, -1, -1)) + static_cast<int>(direction(1, 1, 1));
  return {target,
          is_direction(relation) ? static_cast<Relation>(ends - static_cast<int>(relation)) : relation,
          source};
}

std::set<Triplet> triplets_of(const SceneGraph& graph) {
  std::set<Triplet> triplets;
  for (const Edge& edge : graph.edges) triplets.insert(triplet_of(edge.source, edge.relation, edge.target));
  return triplets;
}

/// Whether `triplets` has this one, between any of the nodes that match its ends.
bool is_among(const Triplet& one, const std::vector<std::vector<std::size_t>>& partners,
              const std::set<Triplet>& triplets) {
  for (const std::size_t source : partners[std::get<0>(one)]) {
    for (const std::size_t target : partners[std::get<2>(one)]) {
      if (triplets.contains(triplet_of(source, std::get<1>(one), target))) return true;
    }
  }
  return false;
}

}  // namespace

double box_iou(const OrientedBox& a, const OrientedBox& b) {
  const Solid first(a, to_vec(a.centre), 0);
  const Solid second(b, to_vec(a.centre), kGrowth);
  if (first.volume() == 0 || second.volume() == 0) return a.size == b.size && a.centre == b.centre ? 1 : 0;
  const double shared = first.pyramids_in(second) + second.pyramids_in(first);
  return shared / (first.volume() + Solid(b, {}, 0).volume() - shared);
}

void score_boxes(const std::vector<OrientedBox>& found, const std::vector<OrientedBox>& wanted,
                 Tally& tally) {
  std::vector<Match> matches = match_boxes(found, wanted);
  std::ranges::stable_sort(matches, std::greater(), &Match::iou);
  std::vector<bool> used(found.size());
  std::vector<bool> taken(wanted.size());
  double right = 0;
  double iou = 0;
  for (const Match& match : matches) {
    if (used[match.predicted] || taken[match.truth]) continue;
    used[match.predicted] = taken[match.truth] = true;
    right += 1;
    iou += match.iou;
  }
  tally.add_percent("box_extraction", right, wanted.size());
  tally.add_percent("box_error", found.size() - right, found.size());
  tally.add_percent("box_iou", iou, right);
}

void score_triplets(const SceneGraph& predicted, const SceneGraph& truth, Tally& tally) {
  std::vector<std::vector<std::size_t>> true_partners(predicted.nodes.size());
  std::vector<std::vector<std::size_t>> predicted_partners(truth.nodes.size());
  for (const auto& [iou, p, t] : match_boxes(boxes_of(predicted.nodes), boxes_of(truth.nodes))) {
    if ((predicted.nodes[p].kind == NodeKind::kPart) != (truth.nodes[t].kind == NodeKind::kPart)) continue;
    true_partners[p].push_back(t);
    predicted_partners[t].push_back(p);
  }
  const std::set<Triplet> found = triplets_of(predicted);
  const std::set<Triplet> wanted = triplets_of(truth);

  const auto recall_of = [](Relation relation) {
    return std::string(is_direction(relation) ? "direction" : name_of(relation)) + "_recall";
  };
  for (const char* score : {"triplet_recall", "triplet_precision", "node_recall"}) tally.add(score, 0, 0);
  for (int r = 0; r <= static_cast<int>(direction(-1, -1, -1)); ++r)
    tally.add(recall_of(static_cast<Relation>(r)), 0, 0);
  for (const Triplet& one : wanted) {
    const bool recalled = is_among(one, predicted_partners, found);
    tally.add_percent("triplet_recall", recalled, 1);
    tally.add_percent(recall_of(std::get<Relation>(one)), recalled, 1);
  }
  for (const Triplet& one : found)
    tally.add_percent("triplet_precision", is_among(one, true_partners, wanted), 1);
  for (const auto& partners : predicted_partners) tally.add_percent("node_recall", !partners.empty(), 1);
}

}  // namespace roomcut::eval
