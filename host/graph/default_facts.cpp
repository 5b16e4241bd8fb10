#include <algorithm>
#include <set>
#include <tuple>

#include "host/graph/draft.hpp"
#include "host/shapes/describe.hpp"
#include "host/shapes/extent_tree.hpp"

namespace roomcut::relations {
namespace {

using namespace shapes;

// A floor that is farther under an object is not looked for; the storey's elevation serves.
constexpr double kHighestOverFloorM = 1.5;
// A rug's points may lie under the plane of an uneven floor.
constexpr double kUnevenM = 0.05;
// So much of a picture lies against its wall.
constexpr double kFlatContact = 0.7;

class DefaultFacts {
 public:
  explicit DefaultFacts(Draft& draft) : draft_(draft) {}

  void state() {
    state_floors();
    state_holds();
    state_gaps();
    state_ceilings();
    state_props();
  }

 private:
  bool is_touch(double distance_m) const { return rounded(distance_m) <= draft_.found.touch_m; }

  /// Whether `lower` is on an earlier storey than `upper`, and ends under that one's floor.
  bool is_slab_between(u32 lower, u32 upper) const {
    const auto elevation = [&](u32 node) {
      return draft_.graph.geometry.storeys[draft_.graph.nodes[node].storey].elevation * draft_.metres;
    };
    return elevation(lower) < elevation(upper) &&
           draft_.solids[lower].segment.extent.high.z < elevation(upper) + kUnevenM;
  }

  void state_gaps() {
    for (const Gap& gap : draft_.found.gaps) {
      const bool objects = gap.second < draft_.objects;
      if (!objects && gap.first < draft_.objects)
        continue;  // a part, and those points of its object that have none
      const bool in_sight = objects && rounded(gap.distance_m) <= kNearM &&
                            !is_slab_between(gap.first, gap.second) &&
                            !is_slab_between(gap.second, gap.first);
      if (!in_sight && !is_touch(gap.distance_m)) continue;
      draft_.add_neighbours(gap.first, gap.second, gap.distance_m)
          .set(kReach, (resting_.contains({gap.first, gap.second}) ? 2 : 1) * draft_.found.touch_m);
    }
  }

  /// Finds each object's floor: the nearest of those that it is over.
  void state_floors() {
    std::vector<std::pair<u32, const MeasuredPlane*>> floors;
    std::vector<Extent> over_floors;
    const MeasuredPlane* plane = draft_.graph.geometry.planes.data();
    for (u32 k = 0; k < draft_.objects; ++k) {
      if (draft_.graph.nodes[k].kind == NodeKind::kFloor) {
        floors.emplace_back(k, plane);
        over_floors.push_back(
            draft_.solids[k].segment.extent.grown({2 * kNearM, 2 * kNearM, kHighestOverFloorM}));
      }
      if (draft_.graph.nodes[k].kind != NodeKind::kObject) ++plane;
    }
    const ExtentTree tree(over_floors);
    const Vec3d up = to_vec(draft_.graph.geometry.frame.up());

    for (u32 k = 0; k < draft_.objects; ++k) {
      const Node& node = draft_.graph.nodes[k];
      if (node.kind != NodeKind::kObject) continue;
      const Solid& solid = draft_.solids[k];
      const double low = solid.segment.extent.low.z;
      std::tuple nearest(HUGE_VAL, low - draft_.graph.geometry.storeys[node.storey].elevation * draft_.metres,
                         kNone);
      for (const u32 f : tree.meeting(solid.segment.extent)) {
        const auto [floor, fitted] = floors[f];
        const Vec3d normal = to_vec(fitted->normal);
        const double height =
            (dot(normal, to_vec(node.centroid)) + fitted->offset) / dot(normal, up) * draft_.metres;
        const Vec3d place = draft_.solids[floor].axes.into(solid.centroid - draft_.solids[floor].centre);
        const double outside = std::max({0.0, std::abs(place.x) - draft_.solids[floor].size.x / 2,
                                         std::abs(place.y) - draft_.solids[floor].size.y / 2});
        const double gap = draft_.gap_between(floor, k);
        if (!std::isfinite(height) || height < -kUnevenM || (gap == kNearM && outside > kNearM)) continue;
        nearest = std::min(nearest, {gap + outside, height - (solid.centroid.z - low), floor});
      }
      const auto [distance, clearance, floor] = nearest;
      draft_.facts.nodes[k].values.set(kClearance, rounded(clearance));
      if (floor != kNone && clearance < kStandingM) resting_.insert(std::minmax(floor, k));
      if (floor != kNone) draft_.add_pair(floor, k).set(kHeightOver, rounded(clearance));
    }
  }

  /// What is flat on a wall or ceiling needs no hidden foot, so it rests only on what it touches.
  std::vector<bool> find_flat_ones() const {
    std::vector<bool> flat(draft_.objects);
    for (const Hold& hold : draft_.found.holds) {
      if (hold.how == kLiesAgainst && hold.share >= kFlatContact &&
          is_touch(draft_.gap_between(hold.holder, hold.held)))
        flat[hold.held] = true;
    }
    return flat;
  }

  void state_holds() {
    constexpr std::array<Fact, kHoldings> kShares{kBearing, kOverhang, kContact};
    constexpr std::array<Fact, kHoldings> kGreatest{kGreatestBearing, kGreatestOverhang, kGreatestContact};
    for (NodeFacts& node : draft_.facts.nodes) {
      if (!node.is(kLoose)) continue;
      for (const Fact greatest : kGreatest) node.values.set(greatest, 0);
    }
    const std::vector<bool> flat = find_flat_ones();
    for (const Hold& hold : draft_.found.holds) {
      if (hold.how == kRestsOn) {
        if (flat[hold.held] && !is_touch(draft_.gap_between(hold.holder, hold.held))) continue;
        if (hold.share >= kSomeBearing) resting_.insert(std::minmax(hold.holder, hold.held));
      }
      (hold.how == kLiesAgainst ? draft_.add_pair(hold.held, hold.holder)
                                : draft_.add_pair(hold.holder, hold.held))
          .set(kShares[hold.how], hold.share);
      Values& held = draft_.facts.nodes[hold.held].values;
      const Fact greatest = kGreatest[hold.how];
      held.set(greatest, std::max(held[greatest], hold.share));
    }
  }

  /// Calls `visit(object, other, distance)` for each whole node that is near an object.
  template <class Visit>
  void for_each_neighbour(const Visit& visit) const {
    for (const Gap& gap : draft_.found.gaps) {
      if (gap.second >= draft_.objects) continue;
      if (draft_.facts.nodes[gap.first].is(kLoose)) visit(gap.first, gap.second, gap.distance_m);
      if (draft_.facts.nodes[gap.second].is(kLoose)) visit(gap.second, gap.first, gap.distance_m);
    }
  }

  void state_ceilings() {
    for (NodeFacts& node : draft_.facts.nodes) {
      if (node.is(kLoose)) node.values.set(kLeastHeadroom, kNearM);
    }
    for_each_neighbour([&](u32 object, u32 other, double distance_m) {
      if (!draft_.facts.nodes[other].is(kCeilingNode) || is_slab_between(other, object)) return;
      draft_.add_pair(object, other).set(kHeadroom, rounded(distance_m));
      Values& values = draft_.facts.nodes[object].values;
      values.set(kLeastHeadroom, std::min(values[kLeastHeadroom], rounded(distance_m)));
    });
  }

  /// Whether the object's centroid is over one of the props, or between two.
  bool is_balanced(const Solid& object, const std::vector<u32>& props) const {
    const auto way_to = [&](u32 prop) {
      const Vec3d way = draft_.solids[prop].centroid - object.centroid;
      return Vec3d{way.x, way.y, 0};
    };
    const Vec3d farthest = way_to(std::ranges::max(props, {}, [&](u32 prop) { return norm(way_to(prop)); }));
    return std::ranges::any_of(props, [&](u32 prop) {
      const Solid& under = draft_.solids[prop];
      const Vec3d place = under.axes.into(object.centroid - under.centre);
      return dot(way_to(prop), farthest) < 0 ||
             (2 * std::abs(place.x) <= under.size.x && 2 * std::abs(place.y) <= under.size.y);
    });
  }

  /// Legs and pedestals are under too little of a base for their bearing to tell.
  void state_props() {
    std::vector<std::vector<u32>> props(draft_.objects);
    for_each_neighbour([&](u32 object, u32 other, double distance_m) {
      const double base = draft_.solids[object].segment.extent.low.z;
      const Extent& under = draft_.solids[other].segment.extent;
      if (draft_.facts.nodes[other].is(kLoose) && is_touch(distance_m) && is_touch(under.high.z - base) &&
          !is_touch(base - under.low.z))
        props[object].push_back(other);
    });
    for (u32 k = 0; k < draft_.objects; ++k) {
      if (!draft_.facts.nodes[k].is(kLoose)) continue;
      if (!props[k].empty() && !is_balanced(draft_.solids[k], props[k])) props[k].clear();
      const auto count = static_cast<double>(props[k].size());
      draft_.facts.nodes[k].values.set(kProps, count);
      for (const u32 prop : props[k]) draft_.add_pair(prop, k).set(kLoad, 1 / count);
    }
  }

  Draft& draft_;
  std::set<std::pair<u32, u32>> resting_;  ///< pairs of which one bears the other, the lower number first
};

}  // namespace

void state_default_facts(Draft& draft) { DefaultFacts(draft).state(); }

}  // namespace roomcut::relations
