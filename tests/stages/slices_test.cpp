#include <algorithm>
#include <map>
#include <numbers>
#include <set>

#include "kernels/slices/horizontal_planes.hpp"
#include "kernels/slices/reslicing.hpp"
#include "kernels/slices/scraps.hpp"
#include "kernels/slices/shape_context.hpp"
#include "tests/stages/bars.hpp"
#include "tests/stages/fixture.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kSpacingM = 0.02;
constexpr float kCellM = 1.5 * kSpacingM;
constexpr float kSliceM = 3 * kSpacingM;
constexpr Likeness kByWidth{Rules::kDefault, 0.6F, 0};
constexpr Likeness kPublished{Rules::kPaper, 0.48F, 1};

double distance(Vec3d a, Vec3d b) { return std::sqrt(dot(a - b, a - b)); }

/// An upright tube about the vertical through `base`, whose radius changes evenly.
void add_tube(Cloud& cloud, Vec3d base, double height, double radius, double top_radius, u32 face = 0) {
  for (int row = 0; row * kSpacingM < height; ++row) {
    const double z = (row + 0.5) * kSpacingM;
    const double r = radius + (top_radius - radius) * z / height;
    const int count = static_cast<int>(4 * kPi * r / kSpacingM);
    for (int k = 0; k < count; ++k)
      cloud.add_point(base + Vec3d{r * std::cos(2 * kPi * k / count), r * std::sin(2 * kPi * k / count), z},
                      {}, face);
  }
}

/// The shape distance as the literature states it, with angles and logarithms.
double reference_distance(const std::vector<Vec3>& a, const std::vector<Vec3>& b) {
  using Histogram = std::map<std::pair<int, int>, double>;
  const auto contexts = [](const std::vector<Vec3>& shape) {
    double mean = 0;
    for (const Vec3 p : shape) {
      for (const Vec3 q : shape)
        mean += length(q - p) / static_cast<double>(shape.size() * (shape.size() - 1));
    }
    std::vector<Histogram> all;
    for (const Vec3 p : shape) {
      Histogram& histogram = all.emplace_back();
      int total = 0;
      for (const Vec3 q : shape) {
        const double radius = length(q - p) / mean;
        if (radius == 0 || radius > 2) continue;
        ++histogram[{std::max(static_cast<int>(std::ceil(std::log2(radius))), -3),
                     static_cast<int>(std::floor(std::atan2(q.y - p.y, q.x - p.x) * 6 / kPi))}];
        ++total;
      }
      for (auto& [bin, share] : histogram) share /= total;
    }
    return all;
  };
  const auto one_way = [](const std::vector<Histogram>& from, const std::vector<Histogram>& to) {
    double sum = 0;
    for (const Histogram& g : from) {
      double best = 1;
      for (const Histogram& h : to) {
        // Half of the sum of (g - h)^2 / (g + h), for histograms that each add up to 1.
        double cost = 1;
        for (const auto& [bin, share] : g)
          cost -= h.contains(bin) ? 2 * share * h.at(bin) / (share + h.at(bin)) : 0;
        best = std::min(best, cost);
      }
      sum += best;
    }
    return sum / static_cast<double>(from.size());
  };
  return std::max(one_way(contexts(a), contexts(b)), one_way(contexts(b), contexts(a)));
}

float distance_between(Arena& arena, std::vector<Vec3> a, const std::vector<Vec3>& b) {
  const auto first = static_cast<u32>(a.size());
  a.insert(a.end(), b.begin(), b.end());
  const Curves curves{{{arena.upload<u32>({0, 1, 2})}, {}},
                      {arena.upload<u32>({0, first, static_cast<u32>(a.size())})},
                      arena.upload(a)};
  const auto result = arena.make<float>(1);
  arena.device().for_each_group(1, [=] ROOMCUT_KERNEL(Group & group, u32) {
    const float distance = shape_distance(group, curves, 0, 1);
    group.once([&] { result.set(0, distance); });
  });
  return download_last(arena.device(), result);
}

class Slices : public StageTest {
 protected:
  /// In the cloud's own axes. With no `objects`, all is one.
  void slice(std::vector<i32> objects = {}) {
    make_voxels(cloud.view(), 1.25 * kSpacingM);
    objects.resize(cloud.size(), 1);
    const auto object = arena.upload(objects);
    const SliceFrame frame{{}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, kCellM, kSliceM, scene.voxels.size_m};
    cells =
        slice_objects(arena, points, scene.voxels, normals, {object, object, arena.filled<u8>(cloud.size())},
                      arena.upload<SliceFrame>({frame}), 100);
    profiles = cluster_profiles(arena, cells, project_cells(arena, cells));
  }
  std::vector<u32> cell_of_point() { return compose(get(cells.in_slot), get(cells.slot_of_point)); }
  std::vector<u32> of_points(View<u32> of_cell) { return compose(get(of_cell), cell_of_point()); }

  /// Each point's component after linking, absorbing and, if asked, re-slicing.
  std::vector<u32> components_by_point(bool reslice) {
    const auto component = link_profiles(arena, cells, profiles, kByWidth);
    absorb_scraps(device, cells, component);
    const auto plane = find_horizontal_planes(arena, cells, profiles, Rules::kDefault);
    set_planes_apart(device, cells, plane, component);
    if (reslice) reslice_forks(device, cells, profiles, plane, kByWidth, true, component);
    return of_points(component);
  }

  Cloud cloud{.spacing_m = kSpacingM};
  Cells cells;
  Profiles profiles;
};

TEST_F(Slices, TheDensityIsTheMeanDistanceToTheSixNearest) {
  Random random(1);
  for (const auto& [count, tolerance] : {std::pair{200, 1e-4}, {1500, 0.04}}) {
    cloud = {};
    for (int i = 0; i < count; ++i) cloud.add_point({random.between(0, 1), random.between(0, 1), 0});
    double expected = 0;
    for (const Vec3d p : cloud.points) {
      std::vector<double> distances;
      distances.reserve(cloud.size());
      for (const Vec3d q : cloud.points) distances.push_back(distance(p, q));
      std::ranges::partial_sort(distances, distances.begin() + 7);
      for (int k = 1; k < 7; ++k) expected += distances[k] / (6 * count);
    }
    make_voxels(cloud.view(), 2.5 / std::sqrt(count));
    EXPECT_NEAR(get(measure_density(arena, points, scene.voxels))[0], expected, tolerance * expected);
  }
}

TEST_F(Slices, TheFrameStandsOnTheGround) {
  cloud = empty_room();
  cloud.turn(6, 30);
  make_shell(cloud);
  const SliceFrame frame =
      get(lay_slice_frame(arena, scene, {0, 0, 1}, arena.filled<float>(1, 0.05F), 0.035F, 3))[0];
  Vec3d sum{};
  for (u32 i = 0; i < cloud.size(); ++i) sum = sum + cloud.points[i] * (cloud.face[i] == kFloorFace ? 1 : 0);
  EXPECT_LT(distance(frame.origin, sum * (1. / std::ranges::count(cloud.face, kFloorFace))), 0.1);
  EXPECT_GT(dot(frame.axes.z, cloud.outward[kFloorFace]), cos_deg(0.5F));
  EXPECT_NEAR(dot(cross(frame.axes.x, frame.axes.y), frame.axes.z), 1, 1e-5);
  EXPECT_FLOAT_EQ(frame.slice_m, 0.15F);
}

TEST_F(Slices, CellsAreLinkedAcrossWhereTheirKeysWrap) {
  // A block of 4 x 4 x 4 cells about the place 4096 along each axis.
  for (int k = 0; k < 64; ++k) {
    const Vec3d place = Vec3i{k % 4, k / 4 % 4, k / 16}.as<double>() + Vec3d{4094.5, 4094.5, 4094.5};
    cloud.add_point({place.x * kCellM, place.y * kCellM, place.z * kSliceM});
  }
  slice(std::vector<i32>(64, 1));
  ASSERT_EQ(cells.count, 64U);
  // Along an axis, 10 pairs of its 4 places are at most one apart.
  EXPECT_EQ(cells.links.size(), (10 * 10 * 10 - 64) / 2);
}

TEST_F(Slices, CellsAndProfilesAreThoseOfASearchOfAllPairs) {
  Random random(2);
  std::vector<i32> objects;
  for (int i = 0; i < 900; ++i) {
    cloud.add_point(random.in_cube(0.2));
    objects.push_back(static_cast<i32>(random.below(3)));
  }
  slice(objects);
  const auto cell = get(cells.cell);
  const auto of_point = cell_of_point();
  std::set<std::pair<i32, u64>> places;
  for (u32 i = 0; i < cloud.size(); ++i) {
    ASSERT_EQ(of_point[i] == kNone, objects[i] == 0);
    if (objects[i] == 0) continue;
    const auto p = cloud.points[i].as<float>();
    const u64 place = cell_key(floor_to_int(Vec3{p.x / kCellM, p.y / kCellM, p.z / kSliceM}));
    EXPECT_EQ(cell_key(cell[of_point[i]].place), place);
    EXPECT_EQ(cell[of_point[i]].object, objects[i]);
    places.emplace(objects[i], place);
  }
  ASSERT_EQ(cells.count, places.size());

  Pairs together;
  std::size_t links = 0;
  for (u32 a = 0; a < cells.count; ++a) {
    u32 last_above = kNone;
    for (u32 b = a + 1; b < cells.count; ++b) {
      const Vec3i step = cell[b].place - cell[a].place;
      if (cell[a].object != cell[b].object || dot(step, step) > 3) continue;
      ++links;
      if (step.z == 0) together.emplace_back(a, b);
      if (step.z == 1 && last_above != kNone) together.emplace_back(last_above, b);
      if (step.z == 1) last_above = b;
    }
  }
  EXPECT_EQ(cells.links.size(), links);
  const auto expected = components(cells.count, together);
  EXPECT_EQ(get(profiles.of_cell), expected);
  EXPECT_EQ(get(profiles.count)[0], count_distinct(expected));
}

TEST_F(Slices, ANoisyRingIsThinnedAndResampledEvenly) {
  constexpr double kRadius = 0.4;
  constexpr double kNoise = 0.025;
  Random random(3);
  for (int i = 0; i < 1500; ++i) {
    const double angle = random.between(0, 2 * kPi);
    const double radius = kRadius + random.between(-kNoise, kNoise);
    cloud.add_point({radius * std::cos(angle), radius * std::sin(angle), 0.03});
  }
  slice();
  const Curves curves = trace_curves(arena, cells, profiles, {});
  const auto samples = get(curves.sample.slice(0, curves.of_member.download_total(device)));
  std::vector<double> angles;
  for (const Vec3 sample : samples) {
    EXPECT_NEAR(length(sample) * kCellM, kRadius, kNoise / 3);
    angles.push_back(std::atan2(sample.y, sample.x));
  }
  EXPECT_NEAR(2 * kPi * kRadius / static_cast<double>(samples.size()), kSpacingM, 0.2 * kSpacingM);
  std::ranges::sort(angles);
  for (std::size_t i = 1; i < angles.size(); ++i)
    EXPECT_LT((angles[i] - angles[i - 1]) * kRadius, 3 * kSpacingM);
}

TEST_F(Slices, TheShapeDistanceIsTheTextbooksAndIgnoresPlaceAndSize) {
  Random random(4);
  for (u32 size = 6; size <= ShapeContexts::kMostPoints; size += 2) {
    std::vector<Vec3> a, b, moved;
    for (u32 i = 0; i < size; ++i) {
      a.push_back(Vec3d{random.between(0, 9), random.between(0, 9), 0}.as<float>());
      b.push_back(Vec3d{random.between(0, 9), random.between(0, 5), 0}.as<float>());
      moved.push_back(a.back() * 4 + Vec3{8, -16, 0});
    }
    b.pop_back();
    EXPECT_NEAR(distance_between(arena, a, b), reference_distance(a, b), 1e-4);
    EXPECT_NEAR(distance_between(arena, a, moved), 0, 1e-4);
  }
}

TEST_F(Slices, ATopIsAHorizontalPlaneAndATubeIsNot) {
  const u32 top = cloud.add_sheet({1, 0, 0.03}, {0.6, 0, 0}, {0, 0.5, 0});
  add_tube(cloud, {}, 0.3, 0.2, 0.2, top + 1);
  cloud.turn(0, 40);
  slice();
  for (const Rules rules : {Rules::kDefault, Rules::kPaper}) {
    const auto plane = of_points(find_horizontal_planes(arena, cells, profiles, rules));
    for (u32 i = 0; i < cloud.size(); ++i) ASSERT_EQ(plane[i] != kNone, cloud.face[i] == top);
    EXPECT_EQ(majority_on(cloud, top, plane).share, 1);
  }
}

TEST_F(Slices, ASlowTaperIsOneComponentAndASuddenStepIsTwo) {
  add_tube(cloud, {}, 0.96, 0.3, 0.1, 0);
  add_tube(cloud, {1, 0, 0}, 0.3, 0.25, 0.25, 1);
  add_tube(cloud, {1.2, 0, 0.3}, 0.3, 0.05, 0.05, 2);
  slice();
  const auto component = of_points(link_profiles(arena, cells, profiles, kByWidth));
  EXPECT_EQ(count_distinct(component), 3);
  EXPECT_TRUE(refines(component, cloud.face));
}

TEST_F(Slices, OnlyShapeContextsPartACrossFromASquareOfItsSize) {
  cloud.add_block({-0.25, -0.25, 0}, {0.25, 0.25, 0.3});
  cloud.remove_face(kTopFace);
  for (const Vec3d along : {Vec3d{0.5, 0.5, 0}, {-0.5, 0.5, 0}})
    cloud.add_sheet(along * -0.5 + Vec3d{0, 0, 0.3}, along, {0, 0, 0.29});
  slice();
  EXPECT_EQ(count_distinct(get(link_profiles(arena, cells, profiles, {Rules::kPaper, 0.25F, 0}))), 1);
  EXPECT_EQ(count_distinct(get(link_profiles(arena, cells, profiles, {Rules::kPaper, 0.25F, 1}))), 2);
}

TEST_F(Slices, ASeatBetweenTwoSidesIsSetApart) {
  const u32 seat = cloud.add_sheet({0, 0, 0.33}, {0.7, 0, 0}, {0, 0.7, 0});
  const u32 side = cloud.add_sheet({0, 0, 0}, {0.7, 0, 0}, {0, 0, 0.8});
  cloud.add_sheet({0, 0, 0}, {0, 0.7, 0}, {0, 0, 0.8});
  slice();
  EXPECT_EQ(count_distinct(get(link_profiles(arena, cells, profiles, kByWidth))), 1);
  expect_apart(cloud, {seat, side}, components_by_point(false));
}

TEST_F(Slices, AForkIsSlicedAcrossItsLength) {
  const u32 bar = add_bar(cloud, {0, 0, 0.485}, {1, 0.06, 0.59});
  for (const double x : {0.1, 0.8}) add_bar(cloud, {x, 0, 0}, {x + 0.06, 0.06, 0.475});
  cloud.turn(0, 35);
  slice();
  const auto component = link_profiles(arena, cells, profiles, kByWidth);
  const auto sections =
      get(turn_slices(arena, cells, component, find_forks(arena, cells, profiles, component)).of_cell);
  const auto of_point = cell_of_point();
  for (u32 i = 0; i < cloud.size(); ++i) {
    const Section section = sections[of_point[i]];
    ASSERT_EQ(section.group != kNone, cloud.face[i] == bar);
    if (cloud.face[i] != bar) continue;
    const double along_m = dot(cloud.points[i], {std::cos(35 * kPi / 180), std::sin(35 * kPi / 180), 0});
    ASSERT_NEAR((section.slice + 0.5) * 3 * kCellM, along_m, 3 * kCellM);
  }
}

TEST_F(Slices, ReslicingPartsTheBarsOfAFrame) {
  std::vector<u32> parts{add_bar(cloud, {0, 0.06, 0.485}, {0.06, 0.9, 0.535})};
  for (const double y : {0., 0.9}) {
    parts.push_back(add_bar(cloud, {0, y, 0.485}, {1.3, y + 0.06, 0.535}));
    for (const double x : {0., 1.24}) parts.push_back(add_bar(cloud, {x, y, 0}, {x + 0.06, y + 0.06, 0.475}));
  }
  slice();
  EXPECT_EQ(count_distinct(components_by_point(false)), 5);
  expect_apart(cloud, parts, components_by_point(true));

  // The paper keeps whichever slicing has fewer components.
  const auto component = link_profiles(arena, cells, profiles, kPublished);
  const std::size_t before = count_distinct(get(component));
  reslice_forks(device, cells, profiles, {}, kPublished, false, component);
  EXPECT_LE(count_distinct(get(component)), before);
}

TEST_F(Slices, ReslicingFollowsALegThroughItsStretcher) {
  std::vector<u32> parts{add_bar(cloud, {0.06, 0, 0.485}, {0.8, 0.06, 0.535})};
  for (const double x : {0., 0.8}) parts.push_back(add_bar(cloud, {x, 0, 0}, {x + 0.06, 0.06, 1}));
  slice();
  EXPECT_EQ(count_distinct(components_by_point(false)), 5);
  expect_apart(cloud, parts, components_by_point(true));
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
