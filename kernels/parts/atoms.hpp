#pragma once

#include "kernels/patches/objects.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The sums of a Bulk and of a Seam count in these steps of their quantity.
constexpr float kSumSteps = 256;

/// Within 0.09 of log2 for x over 0, and the same on every device.
ROOMCUT_HD inline float rough_log2(float x) {
  return static_cast<float>(bits_as<i32>(x)) * (1.F / (1 << 23)) - 127;
}

/// A colour's shares of red and of blue, which shade leaves alone, and its brightness, to which shade adds.
ROOMCUT_HD inline Vec3 tone_of(Vec3 color) {
  constexpr float kDarkness = 10, kHueWeight = 8;
  const float sum = color.x + color.y + color.z + 3 * kDarkness;
  const float scale = kHueWeight / sum;
  return {(color.x + kDarkness) * scale, (color.z + kDarkness) * scale, rough_log2(sum)};
}

/// Sums over some voxels.
struct Bulk {
  using Word = u64;
  Moments moments;
  Triple<i64> outward;   ///< the normals
  Array<i64, 6> facing;  ///< their outer products, in the order of a Spread
  u64 flux;              ///< normal times position; it wraps as the moments do
  Triple<i64> tone;
  i64 hue_squares, light_squares;
  i64 curvature;
  u64 outsiders;  ///< neighbours in other objects
};

/// Sums over the pairs of neighbouring voxels between two clusters. They are added two at a time, as a
/// WideBorder, so those that may wrap stand second, where they carry into nothing.
struct Seam {
  using Word = u32;
  u32 pairs;
  i32 convexity;
  u32 in_one_piece, place_x;
  u32 in_one_region, place_y;
  i32 bend;
  u32 place_z;
  i32 step, gap;
  i32 hue_step, light_step;

  /// In the units of Moments. It wraps, and holds a million pairs within 1 m.
  ROOMCUT_HD Triple<u32> place() const { return {place_x, place_y, place_z}; }
};

/// An atom's patch, and the heights, size and roughness of its object.
struct Whole {
  u32 patch;
  float low_m, high_m;
  u32 voxels;
  float roughness;  ///< the mean logarithm of its patches' thickness
};

/// The objects other than floors, ceilings and walls, in scraps of a few voxels that seldom span two parts.
struct Atoms {
  u32 count = 0;
  float voxel_m = 0;
  bool colored = false;
  View<u32> of_voxel;  ///< kNone outside those objects
  View<Bulk> bulk;
  View<Whole> whole;
};

/// Where the atoms of an object touch. A pair that is bridged both ways has two links.
struct Contacts {
  View<Link> links;
  Span<WideBorder> seams;
};

struct LinkedAtoms {
  Atoms atoms;
  Contacts contacts;
};

/// The contacts are most of its memory, and may go sooner than the atoms. One host wait.
LinkedAtoms find_atoms(Arena& arena, Arena& for_contacts, const Scene& scene, const Neighbours& neighbours,
                       View<Normal> normals, const Segments& segments, bool colored);

/// Each atom's cluster, after the joins that need no judging: within flat stretches of one tone.
Span<u32> join_flat_atoms(Arena& arena, const Atoms& atoms, const Contacts& contacts);

}  // namespace roomcut::ROOMCUT_TARGET
