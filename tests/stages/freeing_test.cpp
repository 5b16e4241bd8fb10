// What is freed from a wall or from shelves.
#include <algorithm>

#include "tests/stages/segmenting.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

/// A room whose wall at x = 0 can be reworked, a rectangle at a time.
struct Decorated {
  Cloud cloud{.spacing_m = 0.04};
  u32 floor = cloud.add_room({}, {1.6, 3.6, 2.5}) + kFloorFace;

  /// Makes a face of the wall's points between two corners, each moved into the room by `relief(y)`.
  template <class Relief>
  u32 rework(Vec3d low, Vec3d high, Color color, const Relief& relief) {
    const auto face = static_cast<u32>(cloud.outward.size());
    cloud.outward.push_back({1, 0, 0});
    for (u32 i = 0; i < cloud.size(); ++i) {
      Vec3d& at = cloud.points[i];
      if (std::abs(at.x) > 1e-6 || at.y < low.y || at.y > high.y || at.z < low.z || at.z > high.z) continue;
      at.x = relief(at.y);
      cloud.colors[i] = color;
      cloud.face[i] = face;
    }
    return face;
  }
};

class Freeing : public Segmenting {
 protected:
  /// Whether one object that is no wall has most of the face and little else.
  bool is_freed(const Cloud& cloud, u32 face, const SegmentOptions& options = {}) {
    const Segments segments = make_segments(options);
    const auto object = by_point(get(segments.object));
    const Majority found = majority_on(cloud, face, object);
    return get(segments.structure)[found.value] == kOther && found.share > 0.7 &&
           std::ranges::count(object, found.value) < std::ranges::count(cloud.face, face) * 4 / 3;
  }
};

TEST_F(Freeing, ABoardIsToldByItsStepAndAFlushDoorByItsColour) {
  Decorated room;
  const u32 board = room.rework({0, 0.4, 1}, {0, 1.7, 1.9}, {}, [](double) { return 0.01; });
  const u32 door = room.rework({0, 2.3, 0}, {0, 3.2, 2}, {120, 70, 30}, [](double) { return 0.; });
  make_scene(room.cloud);
  EXPECT_TRUE(is_freed(room.cloud, board));
  EXPECT_TRUE(is_freed(room.cloud, door));
  EXPECT_TRUE(is_freed(room.cloud, board, {.use_color = false}));
  EXPECT_FALSE(is_freed(room.cloud, door, {.use_color = false}));
}

TEST_F(Freeing, ADarkDoorNeedsNoStraightSideButAShadowAndPanellingStayWall) {
  const auto is_freed_if_dark = [&](const auto& darkness) {
    Decorated room;
    const u32 dark = room.rework({}, {}, {}, [](double) { return 0.; });
    for (u32 i = 0; i < room.cloud.size(); ++i) {
      const Vec3d at = room.cloud.points[i];
      const double share = std::abs(at.x) < 1e-6 ? std::clamp<double>(darkness(at), 0, 1) : 0;
      const auto grey = static_cast<u8>(200 - 140 * share);
      room.cloud.colors[i] = {grey, grey, grey};
      if (share > 0.2) room.cloud.face[i] = dark;
    }
    make_scene(room.cloud);
    return is_freed(room.cloud, dark);
  };
  EXPECT_TRUE(is_freed_if_dark([](Vec3d at) { return std::abs(at.y - 1.5 - at.z / 4) < 0.45 && at.z < 2; }));
  EXPECT_FALSE(is_freed_if_dark([](Vec3d at) { return 1 - at.y / 1.8; }));
  EXPECT_FALSE(is_freed_if_dark([](Vec3d at) { return at.z < 1.6; }));
}

TEST_F(Freeing, FoldsMakeACurtainButAWarpedWallStaysWhole) {
  Decorated folded;
  const u32 curtain =
      folded.rework({0, 1, 0.3}, {0, 2.6, 2.2}, {}, [](double y) { return 0.012 * std::sin(y * 24); });
  make_scene(folded.cloud);
  EXPECT_TRUE(is_freed(folded.cloud, curtain));

  Decorated warped;
  const u32 wall =
      warped.rework({0, 0, 0}, {0, 3.6, 2.5}, {}, [](double y) { return 0.012 * std::sin(y * 3); });
  make_scene(warped.cloud);
  EXPECT_GT(majority_on(warped.cloud, wall, by_point(get(make_segments().object))).share, 0.9);
}

TEST_F(Freeing, ABoardThatADarkDoorOverlapsKeepsANameOfItsOwn) {
  for (const double door_y : {0.9, 2.1}) {
    Decorated room;
    room.rework({0, 1, 0.5}, {0, 2.6, 1.7}, {200, 200, 200}, [](double) { return 0.01; });
    for (u32 i = 0; i < room.cloud.size(); ++i) {
      const Vec3d at = room.cloud.points[i];
      const bool door = at.x < 0.02 && std::abs(at.y - door_y - at.z / 4) < 0.45 && at.z < 2;
      room.cloud.colors[i] = door ? Color{60, 60, 60} : Color{200, 200, 200};
    }
    make_scene(room.cloud);
    const Segments segments = make_segments();
    const auto object = get(segments.object);
    EXPECT_EQ(compose(object, object), object);
    EXPECT_GE(count_distinct(object), kRoomFaces + 2);
  }
}

TEST_F(Freeing, AStainOnAShelfIsNoRowOfThings) {
  Cloud cloud{.spacing_m = 0.04};
  cloud.add_room({-0.6, -0.6, 0}, {1.8, 1.8, 2.2});
  const u32 cabinet = cloud.add_block({0, 0, 0}, {0.4, 1.2, 1.6});
  const u32 board = cloud.add_sheet({0.4, 0, 0.5}, {0.6, 0, 0}, {0, 1.2, 0});
  for (u32 i = 0; i < cloud.size(); ++i) {
    const Vec3d at = cloud.points[i];
    const bool stained = cloud.face[i] == board && at.x > 0.6 && std::abs(at.y - 0.6) < 0.2;
    cloud.colors[i] = stained ? Color{170, 130, 110} : Color{140, 140, 140};
  }
  make_scene(cloud);
  const auto object = by_point(get(make_segments().object));
  EXPECT_EQ(majority_on(cloud, board, object).value, majority_on(cloud, cabinet, object).value);
  EXPECT_GT(majority_on(cloud, board, object).share, 0.95);
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
