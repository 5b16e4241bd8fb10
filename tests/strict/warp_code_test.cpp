// The CUDA device's own folds and groups, on a simulated warp, against plain loops.
#include "tests/strict/simulated_warp.hpp"
// The stand-ins must come first.
#include <gtest/gtest.h>

#include <random>

#include "cuda/warp.cuh"

namespace roomcut::on_cuda {
namespace {

template <class T>
using PerLane = std::array<T, kLanes>;

/// Lanes with a target and a value each.
struct Arrival {
  /// Lower seeds have fewer targets, and odd ones lack some lanes.
  explicit Arrival(u32 seed) {
    std::mt19937_64 random(seed);
    present = seed % 2 == 0 ? kAllLanes : static_cast<u32>(random()) | 1U << seed % kLanes;
    u32 used = 0;
    for (u32 l = 0; l < kLanes; ++l) {
      target[l] = random() % (seed / 2 + 1);
      value[l] = random() | 1;
      used |= (present >> l & 1) << target[l];
    }
    targets = std::popcount(used);
  }
  void in_series(const std::function<void(u32)>& body) const {
    for (u32 l = 0; l < kLanes; ++l) {
      if ((present >> l & 1) != 0) body(l);
    }
  }

  u32 present, targets;
  PerLane<u32> target;
  PerLane<u64> value;
};
constexpr u32 kSeeds = 2 * kLanes;

TEST(WarpCode, AnAddGivesEachLaneWhatItWouldInSeriesForOneAtomicATarget) {
  for (u32 seed = 0; seed < kSeeds; ++seed) {
    const Arrival lanes(seed);
    PerLane<u64> totals{7}, expected_totals{7}, before{}, expected_before{};
    simulated_warp.run(lanes.present,
                       [&](u32 l) { before[l] = Memory::add(&totals[lanes.target[l]], lanes.value[l]); });
    lanes.in_series([&](u32 l) {
      expected_before[l] = expected_totals[lanes.target[l]];
      expected_totals[lanes.target[l]] += lanes.value[l];
    });
    EXPECT_TRUE(totals == expected_totals && before == expected_before) << seed;
    EXPECT_EQ(simulated_warp.atomics, lanes.targets);
  }
}

struct Sum {
  using Word = u32;
  u32 count, nothing, total;
  bool operator==(const Sum&) const = default;
};

TEST(WarpCode, SumsTakeOneAtomicForEachWordOfATargetThatChanges) {
  for (u32 seed = 0; seed < kSeeds; ++seed) {
    const Arrival lanes(seed);
    const auto term = [&](u32 l) { return Sum{1, 0, static_cast<u32>(lanes.value[l])}; };
    PerLane<Sum> by_adder{}, by_span{}, expected{};
    simulated_warp.run(lanes.present, [&](u32 l) {
      Adder<Sum>(by_adder.data())(lanes.target[l], term(l));
      Span<Sum>(by_span.data(), kLanes).atomic_sum(lanes.target[l], term(l));
    });
    lanes.in_series([&](u32 l) { add_into(expected[lanes.target[l]], term(l)); });
    EXPECT_TRUE(by_adder == expected && by_span == expected) << seed;
    EXPECT_EQ(simulated_warp.atomics, 2 * 2 * lanes.targets);
  }
}

TEST(WarpCode, ExtremesAndBitsTakeOneAtomicATarget) {
  for (u32 seed = 0; seed < kSeeds; ++seed) {
    const Arrival lanes(seed);
    PerLane<std::array<i64, 3>> found{}, expected{};
    simulated_warp.run(lanes.present, [&](u32 l) {
      auto& [most, least, bits] = found[lanes.target[l]];
      Memory::raise(&most, static_cast<i64>(lanes.value[l]));
      Memory::lower(&least, static_cast<i64>(lanes.value[l]));
      Memory::set_bits(&bits, i64{1} << l);
    });
    lanes.in_series([&](u32 l) {
      auto& [most, least, bits] = expected[lanes.target[l]];
      most = std::max(most, static_cast<i64>(lanes.value[l]));
      least = std::min(least, static_cast<i64>(lanes.value[l]));
      bits |= i64{1} << l;
    });
    EXPECT_TRUE(found == expected) << seed;
    EXPECT_EQ(simulated_warp.atomics, 3 * lanes.targets);
  }
}

TEST(WarpCode, EveryLaneOfAGroupGetsItsSumAndItsMaximum) {
  for (const i32 count : {0, 1, 31, 33, 100}) {
    simulated_warp.run(kAllLanes, [&](u32 /*lane*/) {
      Group group(nullptr);
      EXPECT_EQ(group.sum(count, [](i32 i) { return -i; }), count * (1 - count) / 2);
      EXPECT_EQ(group.max(count, i64{-1}, [](i64 i) { return i; }), count - 1);
    });
  }
}

}  // namespace
}  // namespace roomcut::on_cuda
