// Furniture of bars, whose parts are known.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "tests/stages/scenes.hpp"

namespace roomcut::scenes {

/// A closed box as one face, so that it stands for one part.
inline u32 add_bar(Cloud& cloud, Vec3d low, Vec3d high) {
  const auto first = static_cast<std::ptrdiff_t>(cloud.size());
  const u32 face = cloud.add_block(low, high);
  cloud.add_sheet(low, {0, high.y - low.y, 0}, {high.x - low.x, 0, 0});
  std::fill(cloud.face.begin() + first, cloud.face.end(), face);
  return face;
}

/// A seat on four legs, with a back on two posts.
inline std::vector<u32> add_chair(Cloud& cloud) {
  std::vector<u32> parts{add_bar(cloud, {0, 0, 0.5}, {0.6, 0.6, 0.54}),
                         add_bar(cloud, {0, 0, 1.2}, {0.6, 0.06, 1.5})};
  for (const double x : {0., 0.54}) {
    for (const double y : {0., 0.54}) parts.push_back(add_bar(cloud, {x, y, 0}, {x + 0.06, y + 0.06, 0.5}));
    parts.push_back(add_bar(cloud, {x, 0, 0.54}, {x + 0.06, 0.06, 1.2}));
  }
  return parts;
}

inline void expect_apart(const Cloud& cloud, const std::vector<u32>& faces,
                         const std::vector<u32>& of_point) {
  std::set<u32> found;
  for (const u32 face : faces) {
    const Majority most = majority_on(cloud, face, of_point);
    EXPECT_GT(most.share, 0.7) << "face " << face;
    found.insert(most.value);
  }
  EXPECT_EQ(found.size(), faces.size());
}

}  // namespace roomcut::scenes
