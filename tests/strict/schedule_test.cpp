// When and in what order the strict device works, and what it counts.
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "tests/devices/fixture.hpp"

namespace roomcut::on_strict {
namespace {

using Schedule = DeviceTest;

/// Compaction by an atomic counter, whose result depends on the order of the elements.
std::vector<u32> order_of_elements(unsigned seed) {
  Device device(seed);
  Arena arena(device);
  const auto next = arena.filled<u32>(1);
  const auto order = arena.make<u32>(100);
  device.for_each(order.count(), [=](u32 i) { order.set(next.atomic_add(0, 1), i); });
  return download(device, order);
}

TEST_F(Schedule, ElementsRunInAnOrderThatTheSeedPicks) {
  EXPECT_FALSE(std::ranges::is_sorted(order_of_elements(1)));
  EXPECT_EQ(order_of_elements(1), order_of_elements(1));
  EXPECT_NE(order_of_elements(1), order_of_elements(2));
}

TEST_F(Schedule, ItemsOfAGroupRunOutOfOrder) {
  const auto next = arena.filled<u32>(1);
  const auto order = arena.make<u32>(100);
  device.for_each_group(1, [=](Group& group, u32) {
    group.for_each(order.count(), [&](u32 i) { order.set(next.atomic_add(0, 1), i); });
  });
  EXPECT_FALSE(std::ranges::is_sorted(download(device, order)));
}

TEST_F(Schedule, LaunchSeesAVariableCapturedByReferenceAsItIsAtTheWait) {
  const auto out = arena.make<u32>(1);
  u32 value = 1;
  device.for_each(1, [out, &value](u32 i) { out.set(i, value); });
  value = 2;
  EXPECT_EQ(download(device, out).front(), 2U);
}

TEST_F(Schedule, FetchedValueIsPoisonUntilTheWait) {
  u32 overflowed = 0;
  fetch(device, arena.filled<u32>(1, 1), &overflowed);
  EXPECT_EQ(overflowed, 0xCDCDCDCD);
  device.wait();
  EXPECT_EQ(overflowed, 1U);
}

TEST_F(Schedule, CountsLaunchesWaitsAndBytes) {
  const auto values = arena.upload(std::vector<u32>(10, 1));
  device.exclusive_scan(values);
  device.sort_pairs(arena.filled<u64>(10), values, 1);
  device.for_each(0, [](u32) {});
  download_last(device, values);
  device.finish_stages();
  EXPECT_EQ(device.counts().launches, 3U);
  EXPECT_EQ(device.counts().waits, 2U);
  EXPECT_EQ(device.counts().bytes_in, 40U);
  EXPECT_EQ(device.counts().bytes_out, 4U);
}

TEST_F(Schedule, RunsEndAtCopiesAndSortsAndAreToldApartByTheirKernelsAndSizes) {
  const auto run_of = [&](u32 size) {
    const auto values = arena.filled<u32>(size);
    device.exclusive_scan(values);
    download(device, values);
    return device.counts().last_run;
  };
  const u64 first = run_of(10);
  EXPECT_NE(run_of(11), first);
  EXPECT_EQ(run_of(10), first);
  EXPECT_EQ(device.counts().runs, 3U);
  device.sort_pairs(arena.filled<u64>(10), arena.filled<u32>(10), 1);
  arena.filled<u32>(1);
  EXPECT_EQ(device.counts().runs, 5U);
}

class KernelCosts : public DeviceTest {
 protected:
  KernelCosts() { device.count_traffic(); }

  /// Of the one kernel of a stage.
  KernelCost cost_of(const char* stage) {
    device.wait();
    return device.kernel_costs().lower_bound(std::string("the stage '") + stage)->second;
  }

  const Span<i32> values = arena.filled<i32>(640);
  const Span<i32> totals = arena.filled<i32>(2);
};

TEST_F(KernelCosts, CountWhatOneLaneDoesAndWhatOneValueTakesOnceAWarpHasFolded) {
  device.begin_stage("serial");
  device.for_each(33, [values = values, totals = totals](u32) {
    for (u32 i = 0; i < values.count(); ++i) totals.atomic_add(0, values[i]);
  });
  EXPECT_EQ(cost_of("serial").accesses, 2 * 640U);
  EXPECT_EQ(cost_of("serial").adds, 2 * 640U);
  device.begin_stage("shared");
  device.for_each_group(2, [values = values, totals = totals](Group& group, u32) {
    const i32 sum = values[0] + group.sum(values.count(), [&](u32 i) { return values[i]; });
    group.for_each(64, [&](u32) { totals.atomic_sum(0, sum); });
  });
  EXPECT_EQ(cost_of("shared").accesses, 1 + 640U / 32 + 2);
  EXPECT_EQ(cost_of("shared").adds, 2 * 2U);
  device.begin_stage("summed");
  device.sum_by(640, totals, [](u32 i, Adder<i32> add) { add(i % 2, 1); });
  EXPECT_EQ(cost_of("summed").adds, 640U / 32);
}

TEST_F(KernelCosts, SectorsStrayOnlyWhereNeighbouringLanesTouchValuesFarApart) {
  device.begin_stage("neighbours");
  device.for_each(640, [values = values, totals = totals](u32 i) { values.set(i, totals[0]); });
  EXPECT_EQ(cost_of("neighbours").stray_sectors, 0U);
  device.begin_stage("strips");
  device.for_each(64, [values = values](u32 strip) {
    for (u32 i = 0; i < 8; ++i) values.set(8 * strip + i, 0);
  });
  EXPECT_EQ(cost_of("strips").stray_sectors, 2 * 8 * (32 - 4U));
}

TEST_F(Schedule, LargeUploadCostsAWaitOnlyBehindALaunch) {
  const std::vector<u8> large(on_cuda::kUploadBytesWithoutWait + 1);
  arena.upload(large);
  arena.filled<u32>(1);
  arena.upload(std::vector<u8>(1));
  EXPECT_EQ(device.counts().waits, 0U);
  arena.upload(large);
  EXPECT_EQ(device.counts().waits, 1U);
}

}  // namespace
}  // namespace roomcut::on_strict
