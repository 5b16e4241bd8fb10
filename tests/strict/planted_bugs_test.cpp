// Each test plants a bug that a plain CPU would let pass, and most show the sound form beside it.
#include <gtest/gtest.h>

#include <csignal>
#include <string>
#include <vector>

#include "tests/devices/fixture.hpp"

namespace roomcut::on_strict {
namespace {

class Strict : public DeviceTest {
 protected:
  /// Waits, and expects a fault whose message holds `words`.
  testing::AssertionResult faults(const std::string& words) {
    try {
      device.wait();
    } catch (const Fault& fault) {
      if (std::string(fault.what()).find(words) != std::string::npos) return testing::AssertionSuccess();
      return testing::AssertionFailure() << "another fault: " << fault.what();
    }
    return testing::AssertionFailure() << "no fault";
  }

  static constexpr u32 kSize = 40;
  const Span<u32> zeros = arena.filled<u32>(kSize);
  const Span<u32> blank = arena.make<u32>(kSize);
};
using StrictDeathTest = Strict;

TEST_F(Strict, FaultNamesItsStageKernelElementAndIndex) {
  for (const char* words : {"the stage 'shift'", "FaultNamesItsStage", "element 39", "a write at index 40"}) {
    device.begin_stage("shift");
    device.for_each(kSize, [out = blank](u32 i) { out.set(i + 1, 0); });
    EXPECT_TRUE(faults(words));
  }
}

TEST_F(Strict, AccessPastASliceOrAnAllocationFails) {
  device.for_each(1, [head = zeros.slice(0, 4)](u32) { head.set(4, 0); });
  EXPECT_TRUE(faults("out of bounds"));
  device.for_each(1, [in = zeros](u32) { in.read_as<u64>(kSize - 1); });
  EXPECT_TRUE(faults("out of bounds"));
  device.for_each(1, [tail = zeros.slice(kSize - 1, 2)](u32) { tail.set(1, 0); });
  EXPECT_TRUE(faults("past the end of its allocation"));
  std::vector<u32> host(kSize + 1);
  device.copy_out(host.data(), zeros.data(), host.size() * sizeof(u32));
  EXPECT_TRUE(faults("past the end of its allocation"));
}

TEST_F(Strict, FreshMemoryIsPoisonedAndReadingItFails) {
  EXPECT_EQ(download(device, blank), std::vector<u32>(kSize, 0xCDCDCDCD));
  fill(device, blank.slice(0, kSize - 1), 1U);
  device.for_each(kSize, [in = blank, out = zeros](u32 i) { out.set(i, in[i]); });
  EXPECT_TRUE(faults("nothing has written"));
  device.for_each(1, [counter = blank](u32) { counter.atomic_add(kSize - 1, 1); });
  EXPECT_TRUE(faults("nothing has written"));
  device.exclusive_scan(blank);
  EXPECT_TRUE(faults("nothing has written"));
  device.sum_by(1, blank, [](u32, Adder<u32> add) { add(0, 1); });
  EXPECT_TRUE(faults("nothing has written"));
}

TEST_F(Strict, HostCannotIndexADeviceSpan) {
  device.wait();
  EXPECT_THROW(zeros[0], Fault);
}

TEST_F(StrictDeathTest, HostCannotFollowADevicePointer) {
  device.wait();
  const volatile u32* const pointer = zeros.data();
  EXPECT_EXIT(pointer[0], testing::KilledBySignal(SIGSEGV), "");
}

TEST_F(StrictDeathTest, FloatThatNoIntegerHoldsStopsTheRun) {
  const auto values = arena.filled<float>(1, 5e9F);
  const auto convert = [&] {
    device.for_each(1, [values, out = blank](u32 i) { out.set(i, static_cast<u32>(values[i])); });
    device.wait();
  };
  EXPECT_DEATH(convert(), "outside the range of representable values");
}

TEST_F(Strict, HostMemoryInAKernelFails) {
  std::vector<u32> host(kSize);
  fill(device, Span<u32>(host.data(), host.size()), 1U);
  EXPECT_TRUE(faults("host memory"));
}

TEST_F(Strict, UseAfterReleaseFailsButWorkQueuedBeforeItRuns) {
  Span<u32> stale;
  {
    Arena brief(device);
    stale = brief.filled<u32>(kSize);
  }
  device.wait();
  arena.make<u32>(kSize);
  fill(device, stale, 1U);
  EXPECT_TRUE(faults("after its release"));
  device.release(stale.data());
  EXPECT_TRUE(faults("after its release"));
}

TEST_F(Strict, ElementsThatShareAWrittenValueRace) {
  device.for_each(2, [out = blank](u32) { out.set(0, 7); });
  EXPECT_TRUE(faults("races with another element"));
  device.for_each(kSize - 1, [io = zeros](u32 i) { io.set(i, io[i + 1]); });
  EXPECT_TRUE(faults("races with another element"));
  device.for_each(kSize, [io = zeros, out = blank](u32 i) { out.set(i, io[0] + io[i]); });
  device.for_each(kSize, [io = blank](u32 i) { io.set(i, io[i] + 1); });
  EXPECT_NO_THROW(device.wait());
}

TEST_F(Strict, AtomicsRaceWithPlainAccessInEitherOrder) {
  constexpr u32 kShuffles = 8;
  for (u32 shuffle = 0; shuffle < kShuffles; ++shuffle) {
    device.for_each(2, [io = zeros](u32 i) { i == 0 ? io.atomic_add(0, 1) : io[0]; });
    EXPECT_TRUE(faults("races"));
    device.for_each(2, [io = zeros](u32 i) { i == 0 ? io.set(0, 1) : void(io.atomic_load(0)); });
    EXPECT_TRUE(faults("races"));
    device.for_each(2, [io = zeros](u32 i) { i == 0 ? io.atomic_load(0) : io[0]; });
    device.for_each(kSize, [io = zeros](u32 i) { io.atomic_max(0, io.atomic_add(1, i)); });
    EXPECT_NO_THROW(device.wait());
  }
}

TEST_F(Strict, RacesAreExactBetweenSpansOfDifferentTypes) {
  const Span<u8> bytes(reinterpret_cast<u8*>(zeros.data()), kSize * sizeof(u32));
  fill(device, bytes, u8{1});
  EXPECT_NO_THROW(device.wait());
  device.for_each(2, [bytes, words = zeros](u32 i) { i == 0 ? bytes.set(7, 0) : words.set(1, 0); });
  EXPECT_TRUE(faults("races"));
}

TEST_F(Strict, LaunchThatChangesItsOwnCountRaces) {
  const auto count = arena.filled<u32>(1, 1);
  device.for_each(Count(count, kSize), [count](u32) { count.atomic_add(0, 1); });
  EXPECT_TRUE(faults("races"));
}

TEST_F(Strict, SumsGoOnlyThroughTheAdderAndInBounds) {
  device.sum_by(1, zeros, [totals = zeros](u32, Adder<u32> add) { add(0, totals[1]); });
  EXPECT_TRUE(faults("totals of sum_by"));
  device.sum_by(1, zeros, [](u32, Adder<u32> add) { add(kSize, 1); });
  EXPECT_TRUE(faults("out of bounds"));
}

TEST_F(Strict, KeyWiderThanItsStatedBitsFails) {
  device.sort_pairs(arena.filled<u64>(kSize, 8), zeros, 3);
  EXPECT_TRUE(faults("wider than key_bits"));
}

TEST_F(Strict, LanesRaceWithinACallButNotAcrossCalls) {
  // Items 0 and 3 fall to one lane here, but to two in a warp.
  device.for_each_group(
      1, [](Group& group, u32) { group.for_each(6, [&](u32 i) { group.scratch().set(i % 3, 1); }); });
  EXPECT_TRUE(faults("races with another lane"));
  device.for_each_group(2, [](Group& group, u32) {
    const auto shared = group.scratch();
    group.for_each(8, [&](u32 i) { shared.set(i, 1); });
    const i32 total = shared[0] + group.sum(8, [&](u32 i) { return shared[7 - i]; });
    group.once([&] { shared.set(0, total); });
  });
  EXPECT_NO_THROW(device.wait());
}

TEST_F(Strict, BarriersDoNotOrderDifferentGroups) {
  device.for_each_group(2, [out = blank](Group& group, u32) { group.once([&] { out.set(0, 1); }); });
  EXPECT_TRUE(faults("races with another element"));
}

TEST_F(Strict, ScratchDoesNotOutliveItsGroup) {
  device.for_each_group(1, [](Group& group, u32) { group.once([&] { group.scratch().set(0, 1); }); });
  device.for_each_group(1, [](Group& group, u32) { group.scratch()[0]; });
  EXPECT_TRUE(faults("nothing has written"));
}

TEST_F(Strict, WriteByEveryLaneFails) {
  device.for_each_group(1, [io = zeros](Group&, u32) { io.atomic_add(0, 1); });
  EXPECT_TRUE(faults("every lane"));
}

TEST_F(Strict, VariableSetInsideACallChangesOnOneLaneOnly) {
  device.for_each_group(1, [out = blank](Group& group, u32) {
    u32 total = 0;
    group.for_each(kSize, [&](u32) { ++total; });
    group.once([&] { out.set(0, total); });
  });
  EXPECT_LT(download(device, blank).front(), kSize);
}

TEST_F(Strict, DivergentOrNestedCallsFail) {
  device.for_each_group(1, [](Group& group, u32) {
    bool found = false;
    group.once([&] { found = true; });
    if (found) group.once([] {});
  });
  EXPECT_TRUE(faults("diverge"));
  device.for_each_group(1, [](Group& group, u32) {
    u32 count = 1;
    group.once([&] { count = 2; });
    group.for_each(count, [](u32) {});
  });
  EXPECT_TRUE(faults("diverge"));
  device.for_each_group(1, [](Group& group, u32) { group.once([&] { group.once([] {}); }); });
  EXPECT_TRUE(faults("nested"));
}

TEST_F(Strict, LanesMayNotAllLoadWhatAnotherGroupChanges) {
  device.for_each_group(2, [seen = zeros](Group& group, u32) {
    if (seen.atomic_load(0) < 2) group.once([&] { seen.atomic_add(0, 1); });
  });
  EXPECT_TRUE(faults("races with another element"));
}

TEST_F(Strict, GroupSumThatOverflowsFails) {
  device.for_each_group(1, [](Group& group, u32) { group.sum(2, [](u32) { return 1 << 30; }); });
  EXPECT_TRUE(faults("overflows"));
}

}  // namespace
}  // namespace roomcut::on_strict
