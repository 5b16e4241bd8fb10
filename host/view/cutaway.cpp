#include "host/view/cutaway.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "host/view/interval.hpp"

namespace roomcut::view {
namespace {

constexpr float kSkirtingM = 0.12F;       // what stays of a hidden wall, to outline the room
constexpr float kFixtureDepthM = 0.45F;   // lights and beams hang this far under a ceiling
constexpr float kPlanCellM = 0.1F;        // posters, boards and doors lie within a cell or two of their wall
constexpr float kHangingShare = 0.7F;     // of an object's dots; a cupboard has only its back at the wall
constexpr int kMaxPlanSide = 1024;        // in cells
constexpr float kProbeCells = 7;          // from a wall to where a room is looked for: past any partition
constexpr float kRoomShare = 0.4F;        // of the fuller side; less was only seen through doors
constexpr std::size_t kSurveyDots = 500;  // of an object
constexpr std::size_t kHeightDots = 20'000;  // of a storey

/// Of the dots of one structure.
std::optional<float> median_height(std::span<const Dot> dots, Structure structure) {
  std::vector<float> heights;
  const std::size_t stride = 1 + dots.size() / kHeightDots;
  for_each_object(dots, [&](std::span<const Dot> object) {
    if (object[0].structure != structure) return;
    for (std::size_t i = 0; i < object.size(); i += stride) heights.push_back(object[i].place[2]);
  });
  if (heights.empty()) return std::nullopt;
  const auto middle = heights.begin() + heights.size() / 2;
  std::ranges::nth_element(heights, middle);
  return *middle;
}

template <class Visit>
void survey(std::span<const Dot> dots, const Visit& visit) {
  const std::size_t runs = std::min(dots.size(), kSurveyDots);
  for (std::size_t run = 0; run < runs; ++run) visit(dots[even_share(dots.size(), runs, run)]);
}

/// A storey from above.
class Plan {
 public:
  struct Cell {
    std::uint16_t hidden_from = 0;  ///< of the walls in and beside it
    bool in_room = false;
  };

  explicit Plan(const Bounds& bounds) : bounds_(bounds) {
    cells_per_m_ = 1 / std::max(kPlanCellM, bounds_.longest() / kMaxPlanSide);
    columns_ = index(bounds_.axes[0].high, 0) + kMargin;
    cells_.resize(columns_ * (index(bounds_.axes[1].high, 1) + kMargin));
  }

  /// The cell of a dot, or one at most kProbeCells from it.
  Cell& at(const Dot& dot, int across = 0, int along = 0) {
    return cells_[(index(dot.place[1], 1) + along) * columns_ + index(dot.place[0], 0) + across];
  }

 private:
  static constexpr int kMargin = kProbeCells + 1;

  int index(float value, std::size_t k) const {
    return static_cast<int>((value - bounds_.axes[k].low) * cells_per_m_) + kMargin;
  }

  Bounds bounds_;
  float cells_per_m_;
  int columns_;
  std::vector<Cell> cells_;
};

/// The azimuth of either normal of the line that fits the wall in the plan.
float normal_azimuth(std::span<const Dot> wall) {
  double n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  survey(wall, [&](const Dot& dot) {
    const double u = dot.place[0], v = dot.place[1];
    n += 1;
    x += u;
    y += v;
    xx += u * u;
    xy += u * v;
    yy += v * v;
  });
  return (std::atan2(2 * (xy - x * y / n), (xx - x * x / n) - (yy - y * y / n)) + std::numbers::pi) / 2;
}

/// The sectors from which a room lies behind the wall. For a partition that is all of them.
std::uint16_t blocked_sectors(std::span<const Dot> wall, Plan& plan) {
  const float normal = normal_azimuth(wall);
  const int across = std::lround(kProbeCells * std::cos(normal));
  const int along = std::lround(kProbeCells * std::sin(normal));
  int ahead = 0, behind = 0;
  survey(wall, [&](const Dot& dot) {
    ahead += plan.at(dot, across, along).in_room ? 1 : 0;
    behind += plan.at(dot, -across, -along).in_room ? 1 : 0;
  });
  std::uint16_t sectors = 0;
  for (int sector = 0; sector < kSectors; ++sector) {
    const bool camera_ahead = std::cos((sector + 0.5) * 2 * std::numbers::pi / kSectors - normal) > 0;
    if ((camera_ahead ? behind : ahead) > kRoomShare * std::max(ahead, behind)) sectors |= 1U << sector;
  }
  return sectors;
}

void mark_walls(std::span<Dot> dots, Plan& plan) {
  for_each_object(dots, [&](std::span<const Dot> object) {
    if (object[0].object == 0 || object[0].structure == kWall) return;
    for (const Dot& dot : object) plan.at(dot).in_room = true;
  });
  for_each_object(dots, [&](std::span<Dot> object) {
    if (object[0].structure != kWall) return;
    const std::uint16_t sectors = blocked_sectors(object, plan);
    const Plan::Cell* last = nullptr;
    for (Dot& dot : object) {
      dot.hidden_from = sectors;
      if (const Plan::Cell* cell = &plan.at(dot); std::exchange(last, cell) == cell) continue;
      for (const int along : {-1, 0, 1}) {
        for (const int across : {-1, 0, 1}) plan.at(dot, across, along).hidden_from |= sectors;
      }
    }
  });
}

/// Gives all of an object's dots what most of them have.
void mark_as_one(std::span<Dot> object) {
  int count = 0, overhead = 0;
  std::array<int, kSectors> hidden{};
  survey(object, [&](const Dot& dot) {
    ++count;
    overhead += dot.overhead ? 1 : 0;
    for (int sector = 0; sector < kSectors; ++sector) hidden[sector] += dot.hidden_from >> sector & 1;
  });
  std::uint16_t sectors = 0;
  for (int sector = 0; sector < kSectors; ++sector) {
    if (hidden[sector] > kHangingShare * count) sectors |= 1U << sector;
  }
  for (Dot& dot : object) {
    dot.overhead = overhead > kHangingShare * count;
    dot.hidden_from = sectors;
  }
}

}  // namespace

void mark_cutaway(std::span<Dot> dots) {
  if (dots.empty()) return;
  const float skirting_top = median_height(dots, kFloor).value_or(-INFINITY) + kSkirtingM;
  const float fixtures_bottom = median_height(dots, kCeiling).value_or(INFINITY) - kFixtureDepthM;
  Plan plan(bounds_of(dots));
  mark_walls(dots, plan);
  for_each_object(dots, [&](std::span<Dot> object) {
    if (object[0].structure != kOther) return;
    for (Dot& dot : object) {
      dot.overhead = dot.place[2] > fixtures_bottom;
      dot.hidden_from = plan.at(dot).hidden_from;
    }
    if (object[0].object != 0) mark_as_one(object);
  });
  for (Dot& dot : dots) {
    if (dot.structure == kCeiling) dot.overhead = true;
    if (dot.place[2] < skirting_top) dot.hidden_from = 0;
  }
}

}  // namespace roomcut::view
