// Joints, the parts that they give, and the points' labels.
#include <algorithm>
#include <map>

#include "kernels/patches/point_labels.hpp"
#include "tests/stages/segmenting.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

class Pieces : public Segmenting {
 protected:
  /// The commonest joint among the edges from patches on one face to patches on the other.
  Joint joint_between(const Cloud& cloud, u32 face, u32 other, const SegmentOptions& options) {
    const auto patch = compose(get(scene.patches.of_voxel), get(scene.voxels.of_point));
    std::vector<std::vector<u32>> on_face(scene.patches.count, std::vector<u32>(cloud.outward.size()));
    for (u32 i = 0; i < cloud.size(); ++i) ++on_face[patch[i]][cloud.face[i]];
    const auto face_of = [&](u32 p) {
      return static_cast<u32>(std::ranges::max_element(on_face[p]) - on_face[p].begin());
    };
    const auto links = get(scene.adjacency.link);
    const auto joints = get(classify_edges(arena, scene, options));
    std::vector<u32> votes(256);
    for (u32 e = 0; e < links.size(); ++e) {
      if (std::minmax(face_of(links[e].a), face_of(links[e].b)) == std::minmax(face, other))
        ++votes[static_cast<u8>(joints[e])];
    }
    EXPECT_GT(std::ranges::max(votes), 0U) << "the faces do not meet";
    return static_cast<Joint>(std::ranges::max_element(votes) - votes.begin());
  }
};

TEST_F(Pieces, JointsTellOuterEdgesFromThingsThatStandOnOthers) {
  const Furniture f;
  make_scene(f.cloud);
  EXPECT_EQ(joint_between(f.cloud, f.floor, f.floor, {}), Joint::kSameColor);
  EXPECT_EQ(joint_between(f.cloud, f.floor, f.block, {}), Joint::kApart);
  EXPECT_EQ(joint_between(f.cloud, f.block, f.block, {}), Joint::kCoplanar);
  EXPECT_EQ(joint_between(f.cloud, f.block, f.block + kTopFace, {}), Joint::kConvex);
  EXPECT_EQ(joint_between(f.cloud, f.lump, f.table + kTopFace, {}), Joint::kResting);

  const auto paper = SegmentOptions::paper();
  EXPECT_EQ(joint_between(f.cloud, f.block, f.block, paper), Joint::kConvex);
  EXPECT_EQ(joint_between(f.cloud, f.block, f.block + kTopFace, paper), Joint::kConvex);
  EXPECT_EQ(joint_between(f.cloud, f.lump, f.table + kTopFace, paper), Joint::kConcave);
}

TEST_F(Pieces, AnInnerCornerIsConcave) {
  const Cloud cloud = empty_room();
  make_scene(cloud, {.planes = PlaneUse::kOff});
  for (const Rules rules : {Rules::kDefault, Rules::kPaper}) {
    EXPECT_EQ(joint_between(cloud, 0, 2, {.rules = rules}), Joint::kConcave);
    EXPECT_EQ(joint_between(cloud, 0, kTopFace, {.rules = rules}), Joint::kConcave);
  }
}

TEST_F(Pieces, ColourCutsAFloorIntoPartsOfOneObject) {
  Cloud cloud;
  const u32 red = cloud.add_sheet({}, {1.5, 0, 0}, {0, 1.5, 0}, {200, 0, 0});
  const u32 blue = cloud.add_sheet({1.5, 0, 0}, {1.5, 0, 0}, {0, 1.5, 0}, {0, 0, 200});
  make_scene(cloud);
  EXPECT_EQ(joint_between(cloud, red, blue, {}), Joint::kOtherColor);
  EXPECT_EQ(joint_between(cloud, red, blue, {.use_color = false}), Joint::kSameColor);
  EXPECT_EQ(joint_between(cloud, red, blue, {.color_difference = 300}), Joint::kSameColor);
  const Segments segments = make_segments();
  const auto part = by_point(get(segments.part));
  EXPECT_NE(majority_on(cloud, red, part).value, majority_on(cloud, blue, part).value);
  EXPECT_EQ(count_distinct(get(segments.object)), 1U);
  EXPECT_EQ(count_distinct(get(make_segments({.use_color = false}).part)), 1U);
}

TEST_F(Pieces, ThePapersPartsAreComponentsAndItsRefinementLeavesNoSmallOne) {
  const auto paper = SegmentOptions::paper();
  make_scene(empty_room(), paper);
  Random random(1);
  const auto links = get(scene.adjacency.link);
  std::vector<Joint> joints(links.size(), Joint::kApart);
  Pairs joined;
  for (u32 e = 0; e < links.size(); ++e) {
    const u32 draw = random.below(14);
    joints[e] = draw == 0   ? Joint::kSameColor
                : draw == 1 ? Joint::kConvex
                : draw < 6  ? Joint::kConcave
                : draw < 10 ? Joint::kOtherColor
                            : Joint::kApart;
    if (draw < 2) joined.emplace_back(links[e].a, links[e].b);
  }
  const auto uploaded = arena.upload(joints);
  const auto part = cluster_parts(arena, scene, uploaded, paper);
  const auto before = get(part);
  EXPECT_EQ(before, components(scene.patches.count, joined));

  refine_parts(device, scene, uploaded, paper, part);
  const auto after = get(part);
  EXPECT_TRUE(refines(before, after));
  std::map<u32, u32> large_parts_in;
  for (u32 p = 0; p < after.size(); ++p) {
    EXPECT_GE(std::ranges::count(after, after[p]), paper.min_patches);
    if (before[p] == p && std::ranges::count(before, p) >= paper.min_patches) {
      EXPECT_EQ(++large_parts_in[after[p]], 1U);
    }
  }
}

TEST_F(Pieces, PointsAtACreaseGoToTheirOwnFaceMoreOftenThanTheirVoxelsDo) {
  Cloud cloud = empty_room();
  cloud.turn(0, 30);
  make_scene(cloud);
  const Segments segments = make_segments();
  const PointLabels out{arena.make<i32>(cloud.size()), arena.make<i32>(cloud.size()),
                        arena.make<u8>(cloud.size())};
  const LabelCounts counts = get(label_points(arena, points, scene, neighbours, segments, {}, out))[0];
  EXPECT_EQ(counts.labelled_points, cloud.size());
  const auto object = get(out.object);
  const auto of_voxels = by_point(get(segments.object));
  double errors = 0;
  double voxel_errors = 0;
  for (u32 face = 0; face < kRoomFaces; ++face) {
    errors += 1 - majority_on(cloud, face, std::vector<u32>(object.begin(), object.end())).share;
    voxel_errors += 1 - majority_on(cloud, face, of_voxels).share;
  }
  EXPECT_LT(errors, 0.8 * voxel_errors);
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
