#include "kernels/pixels/paper/regions.hpp"

#include "kernels/core/union_find.hpp"

namespace roomcut::ROOMCUT_TARGET::paper {
namespace {

/// The roots of two regions that an edge joins; the same twice if it joins none.
struct Ends {
  u32 a, b;
};

}  // namespace

View<u8> weigh_edges(Arena& arena, PixelImage image, View<float> blurred, View<Vec3> normals) {
  // The paper gives no values. With these a step of 10 cm, or a fold of 90 degrees spread over the normals'
  // window, weighs about as much as a clear edge in the image.
  constexpr float kGreyPerMetre = 200, kGreyPerNormal = 40;

  const auto levels = arena.make<u8>(2 * std::size_t{image.pixels()});
  for_each_pixel(arena.device(), image.width, image.height, [=] ROOMCUT_KERNEL(Pixel pixel) {
    const auto i = static_cast<u32>(pixel.index);
    const auto level_to = [&](bool exists, u32 j) -> u8 {
      if (!exists || !image.valid(i) || !image.valid(j)) return kNoEdge;
      const Vec3 turn = normals[i] - normals[j];
      const float grey = fabsf(blurred[i] - blurred[j]) +
                         kGreyPerMetre * length(image.point(i) - image.point(j)) +
                         kGreyPerNormal * (fabsf(turn.x) + fabsf(turn.y) + fabsf(turn.z));
      return static_cast<u8>(clamped(sqrtf(16 * grey) + 0.5F, 0.F, kWeightLevels - 1.F));
    };
    levels.set(2 * pixel.index, level_to(pixel.column + 1 < image.width, i + 1));
    levels.set(2 * pixel.index + 1, level_to(pixel.row + 1 < image.height, i + image.width));
  });
  return levels;
}

// A region that a weight has joined accepts that weight again, and one that refuses a weight is not changed
// by it. So the order of equal edges does not matter, and a whole level can be joined at once.
View<u32> grow_regions(Arena& arena, u32 width, View<u8> levels, u32 k) {
  Device& device = arena.device();
  const u32 pixels = levels.count() / 2;
  const UnionFind sets{make_indices(arena, pixels)};
  Arena scratch(device);
  const Groups edges = group_by(scratch, levels.count(), kWeightLevels + 1,
                                [=] ROOMCUT_KERNEL(u32 e) { return u32{levels[e]}; });
  const auto counts = scratch.make<u32>(kWeightLevels);
  device.for_each(kWeightLevels,
                  [=] ROOMCUT_KERNEL(u32 level) { counts.set(level, edges.ranges.size(level)); });
  const auto sizes = scratch.filled<u32>(pixels, 1);
  const auto heaviest = scratch.filled<u32>(pixels);
  const auto joins = scratch.make<Ends>(levels.size());

  for (u32 level = 0; level < kWeightLevels; ++level) {
    const Count count(counts.slice(level, 1), levels.count());
    const u32 weight = level * level;
    device.for_each(count, [=] ROOMCUT_KERNEL(u32 i) {
      const u32 edge = edges.member(level, i);
      const Ends ends{sets.find(edge / 2), sets.find(edge / 2 + (edge % 2 == 0 ? 1 : width))};
      const auto accepts = [&](u32 root) { return u64{weight - heaviest[root]} * sizes[root] <= k; };
      joins.set(i, ends.a != ends.b && accepts(ends.a) && accepts(ends.b) ? ends : Ends{});
    });
    device.for_each(count, [=] ROOMCUT_KERNEL(u32 i) {
      if (joins[i].a != joins[i].b) sets.join(joins[i].a, joins[i].b);
    });
    device.for_each(count, [=] ROOMCUT_KERNEL(u32 i) {
      if (joins[i].a == joins[i].b) return;
      const u32 root = sets.find(joins[i].a);
      const auto hand_over = [&](u32 old) {
        const u32 size = old != root ? sizes.atomic_load(old) : 0;
        if (size != 0 && sizes.atomic_cas(old, size, 0) == size) sizes.atomic_sum(root, size);
      };
      hand_over(joins[i].a);
      hand_over(joins[i].b);
      heaviest.atomic_max(root, weight);
    });
  }
  device.for_each(pixels, [=] ROOMCUT_KERNEL(u32 i) { sets.parent.atomic_min(i, sets.find(i)); });
  return sets.parent;
}

}  // namespace roomcut::ROOMCUT_TARGET::paper
