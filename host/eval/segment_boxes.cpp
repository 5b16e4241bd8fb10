#include "host/eval/segment_boxes.hpp"

#include <numeric>
#include <utility>

#include "host/io/scalar.hpp"
#include "host/pipelines/measure.hpp"
#include "host/shapes/describe.hpp"
#include "roomcut/engine.hpp"

namespace roomcut::eval {
namespace {

/// The kernels pay for each change of label from one point to the next, and then sorting costs less.
bool is_scattered(const Regions& regions) {
  constexpr std::size_t kShortestRun = 3;
  std::size_t changes = 0;
  for (std::size_t i = 1; i < regions.of_point.size(); ++i)
    changes += regions.of_point[i] != regions.of_point[i - 1] ? 1 : 0;
  return kShortestRun * changes > regions.of_point.size();
}

/// For each region the one among `others` that has the same points, or 0.
std::vector<u32> find_twins(const Regions& regions, const Regions& others) {
  // What a region meets on the other side, over its complement: two that differ set some bit in both halves.
  std::vector<u64> met(regions.count + 1), others_met(others.count + 1);
  for (std::size_t i = 0; i < others.of_point.size(); ++i) {
    const u32 own = regions.of_point[i], other = others.of_point[i];
    met[own] |= pack(other, ~other);
    others_met[other] |= pack(own, ~own);
  }
  const auto only = [](u64 bits) { return (high_of(bits) & low_of(bits)) == 0 ? high_of(bits) : 0; };
  std::vector<u32> twins(met.size());
  for (u32 own = 1; own < met.size(); ++own)
    twins[own] = only(others_met[only(met[own])]) == own ? only(met[own]) : 0;
  return twins;
}

}  // namespace

SegmentBoxes::SegmentBoxes(const CloudView& points, unsigned threads) : points_(points), device_(threads) {
  labels_.frame = Engine({.device = "cpu", .threads = threads, .progress = {}}).inspect(points).frame;
  labels_.object.resize(points.size);
  labels_.structure.assign(points.size, kOther);
}

/// Gives each point its region's id in `labels_`, and returns the points that those labels go with.
CloudView SegmentBoxes::take_points(const Regions& regions, const std::vector<i32>& id_of,
                                    on_cpu::Arena& arena) {
  const u32* const region = regions.of_point.data();
  if (!is_scattered(regions)) {
    device_.for_each(
        static_cast<u32>(points_.size),
        [region, out = labels_.object.data(), ids = id_of.data()](u32 i) { out[i] = ids[region[i]]; });
    return points_;
  }
  std::vector<u32> next(id_of.size());
  for (const u32 own : regions.of_point) ++next[own];
  CloudView sorted;
  for (std::size_t own = 0; own < next.size(); ++own) {
    const u32 count = std::exchange(next[own], sorted.size);
    if (id_of[own] == 0) continue;
    std::fill_n(labels_.object.data() + sorted.size, count, id_of[own]);
    sorted.size += count;
  }
  const auto sort = [&]<class Position>(Position /*zero*/) {
    Position* const out = arena.make<Position>(sorted.size).data();
    const auto* const in = static_cast<const std::byte*>(points_.xyz);
    for (std::size_t i = 0; i < points_.size; ++i) {
      if (id_of[region[i]] != 0) out[next[region[i]]++] = io::load<Position>(in + (i * points_.xyz_stride));
    }
    sorted.xyz = out;
    sorted.xyz_stride = sizeof(Position);
  };
  sorted.precision = points_.precision;
  sorted.precision == Precision::kFloat64 ? sort(Vec3d{}) : sort(Vec3{});
  return sorted;
}

std::vector<OrientedBox> SegmentBoxes::measure(Side side, Regions regions) {
  Measured& last = last_[side];
  std::vector<std::optional<OrientedBox>> boxes(regions.count + 1);
  std::vector<i32> id_of(boxes.size());
  std::iota(id_of.begin(), id_of.end(), 0);
  const std::vector<u32> twins = find_twins(regions, last.regions);
  for (u32 own = 1; own < twins.size(); ++own) {
    if (twins[own] == 0) continue;
    boxes[own] = last.boxes[twins[own]];
    id_of[own] = 0;
  }

  on_cpu::Arena arena(device_);
  const auto labelled = import_objects(arena, take_points(regions, id_of, arena), labels_);
  const auto found =
      measure_segments(device_, labelled, take_census(arena, labelled, "object"), on_cpu::Outlines::kSkipped);
  for (const MeasuredObject& object : describe_boxes(make_solids(found), labels_.frame))
    boxes[object.id] = object.box;

  last = {std::move(regions), std::move(boxes)};
  std::vector<OrientedBox> listed;
  for (const auto& box : last.boxes) {
    if (box) listed.push_back(*box);
  }
  return listed;
}

}  // namespace roomcut::eval
