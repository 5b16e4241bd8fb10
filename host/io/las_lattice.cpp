#include "host/io/las_lattice.hpp"

#include <atomic>
#include <mutex>

#include "host/io/blocks.hpp"
#include "host/io/failure.hpp"

namespace roomcut::io {
namespace {

constexpr int kUsualDecimals = 3;
constexpr int kMostDecimals = 9;

struct Bounds {
  Position low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Position high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  std::size_t points = 0;

  void add(const Position& lowest, const Position& highest) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], lowest[axis]);
      high[axis] = std::max(high[axis], highest[axis]);
    }
  }
  bool empty() const { return low[0] > high[0]; }
};

/// Of the valid points for which `counts(row, position)`.
template <class Counts>
Bounds bounds_of(const Labelled& scan, ThreadPool& pool, const Counts& counts) {
  const Table& points = scan.contents.points;
  const Triple xyz = *points.find(kCoordinateNames);
  std::mutex mutex;
  Bounds all;
  for_each_block(pool, points.rows, points.stride, [&](std::size_t begin, std::size_t end) {
    Bounds own;
    for (std::size_t row = begin; row < end; ++row) {
      const Position p = position_of(points, xyz, row);
      const bool valid = std::isfinite(p[0]) && std::isfinite(p[1]) && std::isfinite(p[2]);
      if (!valid || !counts(row, p)) continue;
      own.add(p, p);
      ++own.points;
    }
    const std::scoped_lock lock(mutex);
    all.add(own.low, own.high);
    all.points += own.points;
  });
  return all;
}

/// Its origin is 0 on each axis where that reaches, and otherwise a whole number amid the points.
std::optional<Lattice> lattice_over(const Bounds& bounds, int decimals) {
  Lattice lattice{std::pow(10.0, -decimals)};
  if (bounds.empty()) return lattice;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (std::max(-bounds.low[axis], bounds.high[axis]) / lattice.step <= INT32_MAX) continue;
    lattice.origin[axis] = std::round((bounds.low[axis] / 2) + (bounds.high[axis] / 2));
  }
  if (!lattice.node_of(bounds.low) || !lattice.node_of(bounds.high)) return std::nullopt;
  return lattice;
}

int finest_decimals(const Bounds& bounds) {
  int decimals = kMostDecimals;
  while (!lattice_over(bounds, decimals)) --decimals;
  return decimals;
}

struct Fit {
  bool exact =
      true;  ///< whether each point that has a node reads back from it; if not, the rest may be unseen
  bool reaches_all = true;
};

/// A reader's own arithmetic rounds, so a double counts as kept if it is off by only its last bits.
Fit try_lattice(const Lattice& lattice, const Bounds& bounds, const Table& points, bool to_the_end,
                ThreadPool& pool) {
  const Triple xyz = *points.find(kCoordinateNames);
  Position slack{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    slack[axis] = 2 * std::numeric_limits<double>::epsilon() * std::max(-bounds.low[axis], bounds.high[axis]);
  }
  std::atomic<bool> exact = true;
  std::atomic<bool> reaches_all = true;
  for_each_block(pool, points.rows, points.stride, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end && (exact || (to_the_end && reaches_all)); ++row) {
      const Position position = position_of(points, xyz, row);
      const auto node = lattice.node_of(position);
      if (!node && reaches_all) reaches_all = false;
      for (std::size_t axis = 0; node && exact && axis < 3; ++axis) {
        double read = ((*node)[axis] * lattice.step) + lattice.origin[axis];
        if (xyz[axis]->type == Scalar::kFloat32) read = static_cast<float>(read);
        if (std::abs(read - position[axis]) > slack[axis]) exact = false;
      }
    }
  });
  return {exact, reaches_all};
}

}  // namespace

Lattice choose_lattice(const Labelled& scan, ThreadPool& pool, std::vector<std::string>& notes) {
  constexpr double kCoarsestStepM = 0.001;
  Bounds bounds = bounds_of(scan, pool, [](std::size_t /*row*/, const Position& /*p*/) { return true; });
  // A stray at 1e30 must not flatten the room.
  if (std::pow(10.0, -finest_decimals(bounds)) * metres_in(scan.labels.frame.unit) > kCoarsestStepM) {
    const Bounds labelled = bounds_of(
        scan, pool, [&](std::size_t row, const Position& /*p*/) { return scan.labels.object[row] != 0; });
    if (!labelled.empty()) bounds = labelled;
  }
  const int finest = finest_decimals(bounds);
  for (int decimals = std::min(kUsualDecimals, finest);; ++decimals) {
    Lattice lattice = *lattice_over(bounds, decimals);
    const bool may_miss_some = decimals == finest && bounds.points != scan.size();
    const Fit fit = try_lattice(lattice, bounds, scan.contents.points, may_miss_some, pool);
    if (!fit.exact && decimals != finest) continue;
    if (!fit.exact) {
      notes.push_back(
          fmt::format("LAS holds coordinates as integers, so they are rounded to steps of {:g}; .ply "
                      "keeps them exact",
                      lattice.step));
    }
    if (!fit.reaches_all) {
      const Bounds reached = bounds_of(
          scan, pool, [&](std::size_t /*row*/, const Position& p) { return lattice.node_of(p).has_value(); });
      lattice.spare_node = lattice.node_of(reached.low).value_or(Lattice::Node{});
      notes.emplace_back(
          "LAS cannot hold a NaN, infinite or enormous coordinate, so such points are flagged as "
          "withheld and put at the scan's lowest corner");
    }
    return lattice;
  }
}

}  // namespace roomcut::io
