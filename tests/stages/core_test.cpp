// Moments, medians, the key table and grouping.
#include <algorithm>
#include <set>

#include "kernels/core/median.hpp"
#include "tests/devices/samples.hpp"
#include "tests/stages/fixture.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

using Core = StageTest;

View<Vec3> thinnest_directions(Arena& arena, View<Spread> spreads) {
  const auto found = arena.make<Vec3>(spreads.size());
  arena.device().for_each(found.count(),
                          [=] ROOMCUT_KERNEL(u32 i) { found.set(i, thinnest_direction(spreads[i])); });
  return found;
}

TEST_F(Core, ThinnestDirectionIsTheAxisOfLeastVarianceAtAnyScale) {
  Random random(1);
  std::vector<Spread> spreads;
  std::vector<Vec3> axes;
  for (int i = 0; i < 500; ++i) {
    const Vec3 thin = i < 3 ? Vec3i{i == 0, i == 1, i == 2}.as<float>() : random.direction().as<float>();
    const Vec3 wide = unit(cross(thin, random.direction().as<float>()));
    const auto middle = static_cast<float>(random.between(0.02, 1));
    const float smallest = i % 2 == 0 ? 0 : middle * static_cast<float>(random.between(0, 0.5));
    const Spread shape =
        Spread::outer(wide) + Spread::outer(cross(thin, wide)) * middle + Spread::outer(thin) * smallest;
    spreads.push_back(shape * static_cast<float>(std::pow(10, random.between(-8, 6))));
    axes.push_back(thin);
  }
  const auto found = get(thinnest_directions(arena, arena.upload(spreads)));
  for (u32 i = 0; i < axes.size(); ++i) EXPECT_LT(length(facing(found[i], axes[i]) - axes[i]), 1e-3) << i;
}

TEST_F(Core, ALineAPointAndABallStillHaveAUnitNormal) {
  const Vec3 line = unit({1, 2, 3});
  const std::vector<Spread> spreads{Spread::outer(line), {}, {1, 1, 1, 0, 0, 0}};
  const auto found = get(thinnest_directions(arena, arena.upload(spreads)));
  for (const Vec3 normal : found) EXPECT_NEAR(length(normal), 1, 1e-5);
  EXPECT_NEAR(dot(found[0], line), 0, 0.02);
}

Fit fit_discs(Arena& arena, View<Vec3> centres, Vec3 normal, float variance_m2) {
  Device& device = arena.device();
  const auto sum = arena.filled<Moments>(1);
  const auto fit = arena.make<Fit>(1);
  device.sum_by(centres.count(), sum, [=] ROOMCUT_KERNEL(u32 i, Adder<Moments> add) {
    add(0, Moments::of_disc(centres[i], normal, variance_m2));
  });
  device.for_each(1, [=] ROOMCUT_KERNEL(u32) { fit.set(0, sum[0].fit()); });
  return download_last(device, fit);
}

TEST_F(Core, MomentsGiveTheMeanAndCovarianceOfTwoPassesFarFromTheOriginToo) {
  Random random(2);
  for (const double distance_m : {0., 1., 30., 1000., 20'000.}) {
    const Vec3d middle = random.direction() * distance_m;
    const Vec3d normal = random.direction();
    std::vector<Vec3> centres;
    Vec3d mean{};
    for (int i = 0; i < 400; ++i) {
      const Vec3d any = random.in_cube(0.5);
      centres.push_back((middle + any - normal * (0.98 * dot(any, normal))).as<float>());
      mean = mean + centres.back().as<double>() * (1. / 400);
    }
    const Fit fit = fit_discs(arena, arena.upload(centres), {0, 0, 1}, 0);
    EXPECT_LT(length((fit.centre.as<double>() - mean).as<float>()), 1e-4 + 2e-7 * distance_m);
    EXPECT_GT(std::abs(dot(fit.normal.as<double>(), normal)), 0.9999) << distance_m;
    for (const Vec3d axis : {normal, random.direction(), random.direction(), random.direction()}) {
      double variance = 0;
      for (const Vec3 centre : centres) variance += std::pow(dot(centre.as<double>() - mean, axis), 2) / 400;
      EXPECT_NEAR(fit.spread.along(axis.as<float>()), variance, 0.01 * variance) << distance_m;
    }
  }
}

TEST_F(Core, OneDiscKeepsItsNormalAndVariance) {
  const Vec3 normal = unit({1, -2, 2});
  const Fit fit = fit_discs(arena, arena.upload(std::vector<Vec3>{{-40, 7, 3}}), normal, 1e-4F);
  EXPECT_GT(std::abs(dot(fit.normal, normal)), 0.9999);
  EXPECT_NEAR(fit.spread.along(across(normal)), 1e-4, 1e-6);
}

i32 median_on_device(Arena& arena, View<i32> values) {
  const auto median = arena.make<i32>(1);
  arena.device().for_each_group(1, [=] ROOMCUT_KERNEL(Group & group, u32) {
    const i32 found = median_of(group, values);
    group.once([&] { median.set(0, found); });
  });
  return download_last(arena.device(), median);
}

TEST_F(Core, TheMedianIsTheLowerMiddleOfTheSortedValues) {
  for (const u32 size : {1, 2, 3, 8, 31, 32, 33, 64, 101}) {
    for (const u32 bits : {1, 2, 12, 31}) {
      auto values = sample_values<i32>(size, bits);
      for (i32& value : values) value -= 1 << (bits - 1);
      const i32 found = median_on_device(arena, arena.upload(values));
      std::ranges::sort(values);
      EXPECT_EQ(found, values[(size - 1) / 2]) << size << " values of " << bits << " bits";
    }
  }
}

std::vector<u32> slots_of(Arena& arena, KeyTable table, const std::vector<u64>& wanted, bool insert) {
  const auto keys = arena.upload(wanted);
  const auto slots = arena.make<u32>(keys.size());
  arena.device().for_each(keys.count(), [=] ROOMCUT_KERNEL(u32 i) {
    slots.set(i, insert ? table.insert(keys[i]) : table.find(keys[i]));
  });
  return download(arena.device(), slots);
}

TEST_F(Core, TheKeyTableGivesEachKeyASlotOfItsOwnAndFindsNoOther) {
  for (const u32 bits : {1, 10, 62}) {
    auto keys = sample_values<u64>(5000, bits);
    const KeyTable table = KeyTable::with_room(arena, least<u64>(keys.size(), u64{1} << bits));
    const auto slots = slots_of(arena, table, keys, true);
    const auto held = get(table.keys);
    for (u32 i = 0; i < keys.size(); ++i) ASSERT_EQ(held.at(slots[i]), keys[i]);
    EXPECT_EQ(slots_of(arena, table, keys, false), slots);
    EXPECT_EQ(get(table.overflowed)[0], 0U);
    for (u64& key : keys) key += u64{1} << bits;
    EXPECT_EQ(slots_of(arena, table, keys, false), std::vector<u32>(keys.size(), kNone));
  }
}

/// Each key belongs to the node that its remainder by `crowd` names, of 100.
std::vector<u32> slots_near(Arena& arena, KeyTable table, const std::vector<u64>& wanted, u32 crowd) {
  const auto keys = arena.upload(wanted);
  const auto slots = arena.make<u32>(keys.size());
  arena.device().for_each(keys.count(), [=] ROOMCUT_KERNEL(u32 i) {
    slots.set(i, table.insert(keys[i], Vicinity::of(99 - keys[i] % crowd, 100, table.slots())));
  });
  return download(arena.device(), slots);
}

TEST_F(Core, KeysThatCrowdIntoOneVicinityStillGetOneSlotEach) {
  for (const auto& [bits, crowd] : {std::pair{3U, 100U}, {12U, 100U}, {12U, 1U}}) {
    const auto keys = sample_values<u64>(5000, bits);
    const KeyTable table = KeyTable::with_room(arena, u64{1} << bits);
    const auto slots = slots_near(arena, table, keys, crowd);
    const auto held = get(table.keys);
    for (u32 i = 0; i < keys.size(); ++i) ASSERT_EQ(held.at(slots[i]), keys[i]);
    EXPECT_EQ(held.size() - std::ranges::count(held, KeyTable::kEmpty),
              std::set(keys.begin(), keys.end()).size());
  }
}

TEST_F(Core, AFullKeyTableSaysSo) {
  const KeyTable table = KeyTable::with_room(arena, 20);
  const auto slots = slots_of(arena, table, sample_values<u64>(1000, 62), true);
  EXPECT_GE(std::ranges::count(slots, kNone), 1000 - table.slots());
  EXPECT_NE(get(table.overflowed)[0], 0U);
}

Ranges ranges_of(Arena& arena, View<u32> sizes) {
  return lay_out(arena, sizes.count(), [=] ROOMCUT_KERNEL(u32 i) { return sizes[i]; });
}

/// How often each element was tested, plus ten times how often its body ran.
Span<u32> visits_where(Arena& arena, View<u32> wanted) {
  const auto visits = arena.filled<u32>(wanted.size());
  const auto test = [=] ROOMCUT_KERNEL(u32 i) {
    visits.set(i, visits[i] + 1);
    return wanted[i] != 0;
  };
  const auto body = [=] ROOMCUT_KERNEL(u32 i) { visits.set(i, visits[i] + 10); };
  arena.device().for_each(wanted.count(), where(test, body));
  return visits;
}

TEST_F(Core, WhereRunsTheBodyOnceForEachElementThatPasses) {
  Random random(7);
  for (const u32 size : {1U, 511U, 513U, 20'000U}) {
    std::vector<u32> wanted(size), expected(size);
    for (u32 i = 0; i < size; ++i) {
      wanted[i] = i > size / 2 ? 1 : random.below(2);
      expected[i] = 1 + 10 * wanted[i];
    }
    EXPECT_EQ(get(visits_where(arena, arena.upload(wanted))), expected);
  }
}

TEST_F(Core, RangesFollowEachOtherWithTheirSizes) {
  for (const u32 size : {0, 1, 33, 5000}) {
    const auto sizes = sample_values<u32>(size, 2);
    const Ranges ranges = ranges_of(arena, arena.upload(sizes));
    std::vector<u32> starts{0};
    for (const u32 one : sizes) starts.push_back(starts.back() + one);
    EXPECT_EQ(get(ranges.starts), starts);
    EXPECT_EQ(ranges.download_total(device), starts.back());
  }
}

Groups groups_of(Arena& arena, View<u32> group, u32 groups) {
  return group_by(arena, group.count(), groups, [=] ROOMCUT_KERNEL(u32 i) { return group[i]; });
}

TEST_F(Core, GroupsListTheirMembersInRisingOrder) {
  for (const auto& [size, bits] : Pairs{{0, 0}, {1, 0}, {100, 0}, {100, 9}, {5000, 4}}) {
    const auto group = sample_values<u32>(size, bits);
    const Groups found = groups_of(arena, arena.upload(group), 1U << bits);
    std::vector<u32> starts{0};
    std::vector<u32> members;
    for (u32 g = 0; g < 1U << bits; ++g) {
      for (u32 i = 0; i < size; ++i) {
        if (group[i] == g) members.push_back(i);
      }
      starts.push_back(static_cast<u32>(members.size()));
    }
    EXPECT_EQ(get(found.ranges.starts), starts);
    EXPECT_EQ(get(found.members), members);
  }
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
