// What a scan would cost on a GPU, as the strict device counts it.
#include <gtest/gtest.h>

#include <algorithm>

#include "host/pipelines/graph_method.hpp"
#include "tools/rooms/room.hpp"

namespace roomcut::on_strict {
namespace {

constexpr u64 kMostWaits = 12;
constexpr u64 kMostLaunches = 1300;
constexpr u64 kMostRuns = 40;
constexpr u64 kBytesInAPoint = 3 * sizeof(float) + 3;
constexpr u64 kBytesOutAPoint = 2 * sizeof(i32) + 1;

/// Also checks that the order which the device gives to the elements leaves the CPU's labels.
Counts cost_of(std::size_t points, const SegmentOptions& options, Device& device) {
  const Room room = generate_room({.seed = 3, .points = points});
  Report report;
  const Labels labels = segment_scan(device, room.view(), {}, options, {}, report);
  EXPECT_TRUE(labels == on_cpu::make_backend(0)->segment(room.view(), {}, options, {}, report));
  return device.counts();
}
Counts cost_of(std::size_t points, const SegmentOptions& options, unsigned shuffle) {
  Device device(shuffle);
  return cost_of(points, options, device);
}

TEST(Budget, WaitsAndLaunchesAreFewAndDoNotGrowWithTheScan) {
  for (const SegmentOptions& options : {SegmentOptions{}, SegmentOptions::paper()}) {
    const Counts small = cost_of(10'000, options, 1);
    const Counts large = cost_of(40'000, options, 2);
    EXPECT_LE(large.waits, kMostWaits);
    EXPECT_EQ(large.waits, small.waits);
    EXPECT_LE(large.launches, kMostLaunches);
    EXPECT_LE(large.runs, kMostRuns);
    EXPECT_NEAR(large.launches, small.launches, 10);
  }
}

// Large enough to be surveyed by a sample, and to fill the ring of pinned chunks.
TEST(Budget, AMillionPointsTakeNoMoreWaitsAndNeighbouringLanesShareTheirSectorsAndAdds) {
  constexpr u64 kPoints = 1'000'000;
  Device device(4);
  device.count_traffic();
  EXPECT_EQ(cost_of(kPoints, {.voxel_m = 0.1}, device).waits, cost_of(3000, {.voxel_m = 0.1}, 4).waits);
  for (const auto& [kernel, cost] : device.kernel_costs()) {
    EXPECT_LE(cost.stray_sectors, 2 * kPoints) << kernel;
    EXPECT_LE(cost.adds, kPoints / 1000) << kernel;
  }
}

/// Of a room whose voxels are this large.
std::map<std::string, KernelCost> costs_of(double voxel_m) {
  const Room room = generate_room({.seed = 3, .points = 60'000});
  Device device(6);
  Report report;
  segment_scan(device, room.view(), {}, {.voxel_m = voxel_m}, {}, report);
  return device.kernel_costs();
}

// Each floor and wall has nine times the voxels and patches in the second run.
TEST(Budget, NoThreadLoopsOverAWholePlane) {
  constexpr u64 kShortChain = 4000;  // a bridge searches 27 blocks
  auto coarse = costs_of(0.195);
  for (const auto& [kernel, fine] : costs_of(0.065)) {
    EXPECT_LE(fine.accesses, 4 * coarse[kernel].accesses + kShortChain) << kernel;
  }
}

TEST(Budget, ThePointsCrossTheBusOnceEachWay) {
  constexpr u64 kPoints = 60'000;
  const Counts counts = cost_of(kPoints, {.voxel_m = 0.1}, 3);
  EXPECT_EQ(counts.bytes_in / kPoints, kBytesInAPoint);
  EXPECT_EQ(counts.bytes_out / kPoints, kBytesOutAPoint);
}

TEST(Budget, LabelsForBuffersOnTheDeviceNeverCrossTheBus) {
  constexpr u64 kPoints = 20'000;
  const SegmentOptions options{.voxel_m = 0.2};
  const Room room = generate_room({.seed = 3, .points = kPoints});
  Device device(5);
  Arena arena(device);
  const PointLabels held{arena.make<i32>(kPoints), arena.make<i32>(kPoints), arena.make<u8>(kPoints)};
  Report report;
  segment_scan_into(
      device, room.view(), {}, options, {}, report,
      {{held.part.data(), kPoints}, {held.object.data(), kPoints}, {held.structure.data(), kPoints}, true});
  EXPECT_LT(device.counts().bytes_out, kPoints / 2);  // the smallest of the arrays has a byte a point

  const Labels expected = on_cpu::make_backend(0)->segment(room.view(), {}, options, {}, report);
  EXPECT_TRUE(std::ranges::equal(download(device, held.part), expected.part));
  EXPECT_TRUE(std::ranges::equal(download(device, held.object), expected.object));
  EXPECT_TRUE(std::ranges::equal(download(device, held.structure), expected.structure));
}

}  // namespace
}  // namespace roomcut::on_strict
