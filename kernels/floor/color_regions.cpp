#include "kernels/floor/color_regions.hpp"

#include "kernels/floor/fuzzy_clusters.hpp"
#include "kernels/pixels/paper/components.hpp"

namespace roomcut::ROOMCUT_TARGET::photos {
namespace {

constexpr u32 kAbsorbRounds = 12;

struct ColorSum {
  using Word = u32;
  u32 pixels;
  Array<u32, 3> rgb;
};

struct AbsorbSmall {
  using Node = ColorSum;
  struct Shape {
    u32 weight;
    Vec3 color;
  };

  View<ColorSum> sums;
  ColorRegions pieces;

  /// Ties are broken by the numbers that the pieces would have in a stack of one.
  ROOMCUT_KERNEL Link local(Link link) const {
    const u32 first = pieces.firsts[pieces.layer_of(link.a)];
    return {link.a - first, link.b - first};
  }
  ROOMCUT_KERNEL Node node(u32 i) const { return sums[i]; }
  ROOMCUT_KERNEL static Shape shape(const Node& sum, u32 /*root*/) {
    const auto mean = [&](u32 c) { return static_cast<float>(sum.rgb[c]) / static_cast<float>(sum.pixels); };
    return {sum.pixels, {mean(0), mean(1), mean(2)}};
  }
  ROOMCUT_KERNEL static float score(const Shape& heavier, const Shape& lighter, Border /*border*/) {
    const Vec3 step = heavier.color - lighter.color;
    return lighter.weight < kLeastRegionPixels ? 1 / (1 + dot(step, step)) : 0;
  }
};

/// `root` gives each of some nodes one of them, and `nodes` each pixel its node. Costs one host wait.
ColorRegions number_regions(Arena& arena, Raster<const u32> nodes, View<u32> root) {
  Device& device = arena.device();
  Arena scratch(device);
  const auto node = nodes.values;
  const u32 width = nodes.width;
  const u32 pixels = node.count();
  const Ranges numbers = lay_out(scratch, root.count(), [=] ROOMCUT_KERNEL(u32 i) { return root[i] == i; });
  const auto of_pixel = arena.make<u32>(pixels);
  device.for_each(pixels, [=] ROOMCUT_KERNEL(u32 i) { of_pixel.set(i, numbers.begin(root[node[i]])); });
  const auto firsts = arena.make<u32>(nodes.layers);
  device.for_each(nodes.layers,
                  [=] ROOMCUT_KERNEL(u32 i) { firsts.set(i, numbers.begin(node[i * nodes.pixels()])); });

  const auto parts_left = [=] ROOMCUT_KERNEL(u32 i) { return of_pixel[i - (i % width != 0)] != of_pixel[i]; };
  const auto parts_above = [=]
      ROOMCUT_KERNEL(u32 i) { return i % nodes.pixels() >= width && of_pixel[i - width] != of_pixel[i]; };
  const Ranges sides = lay_out(scratch, pixels, [=] ROOMCUT_KERNEL(u32 i) {
    return (parts_left(i) ? 1 : 0) + (parts_above(i) ? 1 : 0);
  });
  u32 count = 0;
  fetch(device, numbers.total(), &count);
  const auto links = arena.make<Link>(sides.download_total(device));
  device.for_each(pixels, [=] ROOMCUT_KERNEL(u32 i) {
    u32 at = sides.begin(i);
    if (at == sides.end(i)) return;
    const auto link_to = [&](u32 other) {
      links.set(at++, {least(of_pixel[i], other), greatest(of_pixel[i], other)});
    };
    if (parts_left(i)) link_to(of_pixel[i - 1]);
    if (parts_above(i)) link_to(of_pixel[i - width]);
  });
  return {count, of_pixel, links, arena.filled<Border>(links.size(), {1, 0}), firsts};
}

}  // namespace

ColorRegions connect_clusters(Arena& arena, Raster<const u8> colors, View<u8> clusters, u32 tile) {
  Device& device = arena.device();
  Arena scratch(device);
  const auto kinds = scratch.make<u8>(clusters.size());
  const u32 side = tile == 0 ? kNone : tile;
  for_each_pixel(device, colors.width, colors.height * colors.layers, [=] ROOMCUT_KERNEL(Pixel at) {
    const u32 square =
        (at.column / side + at.row % colors.height / side) % 2 + at.row / colors.height % 2 * 2;
    kinds.set(at.index, static_cast<u8>(1 + clusters[at.index] + kMostClusters * square));
  });
  const auto stack = [&](View<u32> nodes) {
    return Raster<const u32>{colors.width, colors.height, nodes, colors.layers};
  };
  const auto first_pixels = paper::connect_kinds(scratch, colors.width, kinds);
  const ColorRegions pieces = number_regions(scratch, stack(first_pixels), first_pixels);

  const auto sums = scratch.filled<ColorSum>(pieces.count);
  device.sum_by(clusters.count(), sums, [=] ROOMCUT_KERNEL(u32 i, Adder<ColorSum> add) {
    ColorSum sum{1, {}};
    for (u32 c = 0; c < 3; ++c) sum.rgb[c] = colors.values[3 * i + c];
    add(pieces.of_pixel[i], sum);
  });
  const auto roots = make_indices(scratch, pieces.count);
  contract(scratch, pieces.links, pieces.borders, roots, kAbsorbRounds, AbsorbSmall{sums, pieces});
  return number_regions(arena, stack(pieces.of_pixel), roots);
}

}  // namespace roomcut::ROOMCUT_TARGET::photos
