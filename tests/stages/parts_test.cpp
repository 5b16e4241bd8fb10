#include <map>
#include <set>

#include "kernels/parts/assembly.hpp"
#include "kernels/parts/judge.hpp"
#include "tests/stages/fixture.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

class Parts : public StageTest {
 protected:
  /// With the whole cloud as one object.
  LinkedAtoms make_atoms(const Cloud& cloud, bool colored) {
    make_regions(cloud);
    const auto zeros = arena.filled<u32>(scene.patches.count);
    return find_atoms(arena, arena, scene, neighbours, normals,
                      {zeros, zeros, arena.filled<u8>(scene.patches.count)}, colored);
  }
  std::vector<u32> part_of_point(const LinkedAtoms& linked) {
    return compose(compose(get(assemble_parts(arena, linked).root), get(linked.atoms.of_voxel)),
                   get(scene.voxels.of_point));
  }
};

Span<float> judged(Arena& arena, Judge judge, Clues clues) {
  const auto odds = arena.make<float>(1);
  arena.device().for_each(1, [=] ROOMCUT_KERNEL(u32) { odds.set(0, judge.odds(clues)); });
  return odds;
}

/// The top's first face, then each leg's.
std::vector<u32> add_stool(Cloud& cloud) {
  std::vector<u32> faces{cloud.add_block({0, 0, 0.4}, {0.36, 0.36, 0.44})};
  cloud.add_sheet({0, 0, 0.4}, {0, 0.36, 0}, {0.36, 0, 0});
  for (const double x : {0.0, 0.31}) {
    for (const double y : {0.0, 0.31}) faces.push_back(cloud.add_block({x, y, 0}, {x + 0.05, y + 0.05, 0.4}));
  }
  return faces;
}

TEST_F(Parts, SeamsCountEveryPairOfNeighboursBetweenTwoAtoms) {
  Cloud cloud{.spacing_m = 0.02};
  add_stool(cloud);
  cloud.jitter(0.003);
  const auto [atoms, contacts] = make_atoms(cloud, false);
  const auto atom = get(atoms.of_voxel);
  std::map<std::pair<u32, u32>, u32> expected, found;
  for (const auto& [v, u] : neighbour_pairs()) {
    if (atom[v] < atom[u]) ++expected[{atom[v], atom[u]}];
  }
  const auto links = get(contacts.links);
  const auto seams = get(contacts.seams);
  for (std::size_t e = 0; e < links.size(); ++e)
    found[{links[e].a, links[e].b}] += bits_as<Seam>(seams[e]).pairs;
  EXPECT_GT(expected.size(), atoms.count);
  EXPECT_EQ(found, expected);
  EXPECT_EQ(links.size(), expected.size());
  const auto bulk = get(atoms.bulk);
  for (u32 a = 0; a < atoms.count; ++a) EXPECT_EQ(bulk[a].moments.count, std::ranges::count(atom, a));
}

TEST_F(Parts, AStoolIsItsTopAndFourLegsAtAnyTurnAndPlace) {
  for (const double yaw_deg : {0, 37}) {
    Cloud cloud{.spacing_m = 0.012};
    const auto solids = add_stool(cloud);
    cloud.turn(0, yaw_deg);
    cloud.shift({yaw_deg, -yaw_deg, 0});
    const auto part = part_of_point(make_atoms(cloud, false));
    std::set<u32> found{majority_on(cloud, solids[0] + kTopFace, part).value};
    for (std::size_t leg = 1; leg < solids.size(); ++leg) {
      for (u32 side = 0; side < kSides; ++side) {
        const Majority most = majority_on(cloud, solids[leg] + side, part);
        EXPECT_GT(most.share, 0.75);
        found.insert(most.value);
      }
    }
    EXPECT_EQ(found.size(), solids.size());
    EXPECT_EQ(count_distinct(part), solids.size());
  }
}

TEST_F(Parts, TheJudgeAgreesWithPlainSumsInDoubles) {
  Random random(1);
  std::vector<Row> rows(Judge::kRows);
  for (Row& row : rows) {
    for (float& weight : row.items) weight = static_cast<float>(random.between(-0.3, 0.3));
  }
  Clues clues;
  for (float& clue : clues.items) clue = static_cast<float>(random.between(-2, 2));
  std::vector<double> values(clues.items, clues.items + kClues);
  for (const u32 first : {0U, u32{Judge::kSecond}}) {
    values.push_back(1);
    std::vector<double> units(kUnits);
    for (u32 k = 0; k < kUnits; ++k) {
      for (u32 i = 0; i < values.size(); ++i) units[k] += values[i] * rows[first + i][k];
      units[k] = std::max(units[k], 0.0);
    }
    values = units;
  }
  double expected = rows.back()[0];
  for (u32 k = 0; k < kUnits; ++k) expected += values[k] * rows[Judge::kOutput][k];
  EXPECT_NEAR(get(judged(arena, {arena.upload(rows)}, clues))[0], expected, 1e-4);
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
