// Launches, groups, sums, atomics, the scan and the sort, against plain loops and the standard library.
#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "tests/devices/fixture.hpp"
#include "tests/devices/samples.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

using Launch = DeviceTest;

enum class Form : u8 { kElements, kGroups, kSums };

/// How often a launch calls its kernel with each index below `size`.
std::vector<u32> visits(Arena& arena, Form form, Count count, u32 size) {
  Device& device = arena.device();
  const auto seen = arena.filled<u32>(size);
  if (form == Form::kElements) device.for_each(count, [=] ROOMCUT_KERNEL(u32 i) { seen.atomic_add(i, 1); });
  if (form == Form::kSums)
    device.sum_by(count, seen, [=] ROOMCUT_KERNEL(u32 i, Adder<u32> add) { add(i, 1); });
  if (form == Form::kGroups) {
    device.for_each_group(
        count, [=] ROOMCUT_KERNEL(Group & group, u32 i) { group.once([&] { seen.atomic_add(i, 1); }); });
  }
  return download(device, seen);
}

std::vector<u32> ones_then_zeros(u32 ones, u32 size) {
  std::vector<u32> values(size);
  std::fill_n(values.begin(), ones, 1);
  return values;
}

TEST_F(Launch, VisitsEachIndexOnce) {
  for (const Form form : {Form::kElements, Form::kGroups, Form::kSums}) {
    for (const u32 size : sample_sizes())
      EXPECT_EQ(visits(arena, form, size, size + 1), ones_then_zeros(size, size + 1));
  }
}

TEST_F(Launch, CountOnTheDeviceIsCutToTheCapacity) {
  for (const Form form : {Form::kElements, Form::kGroups, Form::kSums}) {
    // More than any GPU holds at once, so that its threads stride.
    const u32 capacity = form == Form::kGroups ? 20'000 : 600'000;
    for (const u32 held : {0U, 1U, 77U, capacity - 1, kNone}) {
      const Count count(arena.filled<u32>(1, held), capacity);
      EXPECT_EQ(visits(arena, form, count, capacity + 1),
                ones_then_zeros(std::min(held, capacity), capacity + 1));
    }
  }
}

struct Reductions {
  bool operator==(const Reductions&) const = default;
  i32 sum, max;
  u64 wide_max;
};

/// Group g mirrors the first g values through its scratch, so that lanes read what others wrote, and reduces
/// them.
std::vector<Reductions> reduce_prefixes(Arena& arena, View<i32> values) {
  const auto results = arena.make<Reductions>(values.size() + 1);
  arena.device().for_each_group(results.count(), [=] ROOMCUT_KERNEL(Group & group, u32 count) {
    const auto mirror = group.scratch();
    group.for_each(count, [&](u32 i) { mirror.set(count - 1 - i, values[i]); });
    const Reductions found{
        group.sum(count, [&](u32 i) { return mirror[i]; }),
        group.max(count, i32{-100'000}, [&](u32 i) { return mirror[i]; }),
        group.max(count, u64{5}, [&](u32 i) { return static_cast<u64>(mirror[i]) << 32 | i; })};
    // The last item falls to any lane, so each lane's copy of the results is checked.
    group.for_each(count + 1, [&](u32 i) {
      if (i == count) results.set(count, found);
    });
  });
  return download(arena.device(), results);
}

TEST_F(Launch, GroupsShareScratchAndReduceOnEveryLane) {
  auto values = sample_values<i32>(Group::kScratchWords, 16);
  for (i32& value : values) value -= 60'000;
  const auto results = reduce_prefixes(arena, arena.upload(values));
  for (u32 count = 0; count <= values.size(); ++count) {
    Reductions expected{0, -100'000, 5};
    for (u32 i = 0; i < count; ++i) {
      expected.sum += values[i];
      expected.max = std::max(expected.max, values[i]);
      expected.wide_max = std::max(expected.wide_max, static_cast<u64>(values[i]) << 32 | (count - 1 - i));
    }
    ASSERT_EQ(results[count], expected) << count;
  }
}

struct Tally {
  using Word = i64;
  bool operator==(const Tally&) const = default;
  i64 count, sum, nothing;
};

/// An element adds up to three times, so the lanes of a warp reach the adder in ragged sets.
void tally(Device& device, View<u32> targets, View<i32> values, Span<Tally> totals) {
  device.sum_by(targets.count(), totals, [=] ROOMCUT_KERNEL(u32 i, Adder<Tally> add) {
    for (u32 again = 0; again < (values[i] & 3U); ++again) add(targets[i], {1, values[i], 0});
  });
}

TEST_F(Launch, SumsAddToWhatTheTotalsHold) {
  for (const u32 size : sample_sizes()) {
    for (const u32 target_bits : {0U, 2U, 10U}) {
      const auto targets = sample_values<u32>(size, target_bits);
      const auto values = sample_values<i32>(size);
      std::vector<Tally> expected(1U << target_bits, {7, -7, 9});
      const auto totals = arena.upload(expected);
      tally(device, arena.upload(targets), arena.upload(values), totals);
      for (u32 i = 0; i < size; ++i) {
        expected[targets[i]].count += values[i] & 3;
        expected[targets[i]].sum += i64{values[i]} * (values[i] & 3);
      }
      EXPECT_EQ(download(device, totals), expected) << size << " into " << expected.size();
    }
  }
}

void tally_atomically(Device& device, u32 count, Span<Tally> totals) {
  device.for_each(count, [=] ROOMCUT_KERNEL(u32 i) { totals.atomic_sum(i % 2, {-1, i, 0}); });
}

TEST_F(Launch, WideAtomicSumsLoseNothingWhenAllMeet) {
  constexpr i64 kHalf = 50'000;
  const auto totals = arena.filled<Tally>(2, {0, 0, 9});
  tally_atomically(device, 2 * kHalf, totals);
  const std::vector<Tally> expected{{-kHalf, kHalf * (kHalf - 1), 9}, {-kHalf, kHalf * kHalf, 9}};
  EXPECT_EQ(download(device, totals), expected);
}

template <class T>
void fold_atomically(Device& device, View<T> values, Span<T> results) {
  device.for_each(values.count(), [=] ROOMCUT_KERNEL(u32 i) {
    results.atomic_min(0, values[i]);
    results.atomic_max(1, values[i]);
    results.atomic_add(2, values[i]);
    results.atomic_or(3, T{1} << (i % (8 * sizeof(T) - 1)));
    T seen = results.atomic_load(4);
    for (T expected = ~seen; seen != expected;) {
      expected = seen;
      seen = results.atomic_cas(4, expected, expected ^ values[i]);
    }
  });
}

template <class T>
void expect_atomics_to_fold(Arena& arena) {
  const auto values = sample_values<T>(2000);
  const auto results = arena.upload(std::vector<T>{values[0], values[0], 0, 0, 0});
  fold_atomically<T>(arena.device(), arena.upload(values), results);
  const std::vector<T> expected{std::ranges::min(values), std::ranges::max(values),
                                std::accumulate(values.begin(), values.end(), T{0},
                                                [](T total, const T& more) {
                                                  add_into(total, more);
                                                  return total;
                                                }),
                                std::numeric_limits<std::make_signed_t<T>>::max(),
                                std::accumulate(values.begin(), values.end(), T{0}, std::bit_xor<T>())};
  EXPECT_EQ(download(arena.device(), results), expected);
}

TEST_F(Launch, AtomicsLoseNothingAtEitherWidthAndSign) {
  expect_atomics_to_fold<u32>(arena);
  expect_atomics_to_fold<i32>(arena);
  expect_atomics_to_fold<u64>(arena);
  expect_atomics_to_fold<i64>(arena);
}

void square_less_one(Device& device, Span<float> values) {
  device.for_each(values.count(), [=] ROOMCUT_KERNEL(u32 i) { values.set(i, values[i] * values[i] - 1.0F); });
}

TEST_F(Launch, ProductIsRoundedBeforeItIsAdded) {
  // The exact square is 1 + 2^-12 + 2^-26, whose last term only a fused multiply-add would keep.
  const auto values = arena.filled<float>(1, 1 + 0x1p-13F);
  square_less_one(device, values);
  EXPECT_EQ(download_last(device, values), 0x1p-12F);
}

TEST_F(Launch, ScanMatchesTheStandardOneAndWraps) {
  for (const u32 size : sample_sizes()) {
    // A slice, which starts at no round address, between two values that must stay.
    auto expected = sample_values<u32>(size + 2);
    const auto values = arena.upload(expected);
    device.exclusive_scan(values.slice(1, size));
    std::exclusive_scan(expected.begin() + 1, expected.end() - 1, expected.begin() + 1, u32{0});
    EXPECT_EQ(download(device, values), expected) << size;
  }
}

TEST_F(Launch, SortMatchesAStableOneAtAnyKeyWidth) {
  for (const u32 size : sample_sizes()) {
    for (const u32 key_bits : {0U, 1U, 8U, 13U, 33U, 64U}) {
      auto expected_keys = sample_values<u64>(size, key_bits);
      std::vector<u32> expected_order(size);
      std::iota(expected_order.begin(), expected_order.end(), 0);
      const auto keys = arena.upload(expected_keys);
      const auto order = arena.upload(expected_order);
      device.sort_pairs(keys, order, key_bits);
      std::ranges::stable_sort(expected_order, {}, [&](u32 i) { return expected_keys[i]; });
      std::ranges::sort(expected_keys);
      EXPECT_EQ(download(device, keys), expected_keys) << size << " keys of " << key_bits << " bits";
      EXPECT_EQ(download(device, order), expected_order) << size << " keys of " << key_bits << " bits";
    }
  }
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
