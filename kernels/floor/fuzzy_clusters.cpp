#include "kernels/floor/fuzzy_clusters.hpp"

namespace roomcut::ROOMCUT_TARGET::photos {
namespace {

// Shadows and highlights change brightness more than hue, so it counts for less.
constexpr float kBrightnessWeight = 0.6F;
constexpr float kTextureWeight = 1.5F;
constexpr u32 kMostSamples = 2048;
constexpr u32 kRounds = 20;
// Weights are summed in this many steps: samples x 255 x steps stays under 2^31.
constexpr float kWeightSteps = 4096;
// Keeps the membership of a pixel that lies on a centre finite.
constexpr float kLeastDistance2 = 1e-2F;
constexpr u32 kRun = 256;

ROOMCUT_KERNEL float distance2(const Features& features, u32 i, const Centre& centre) {
  float sum = 0;
  for (u32 f = 0; f < kFeatures; ++f) sum += squared(features.at(f, i) - centre[f]);
  return sum;
}

/// Calls `kernel(group, layer, first, size)` for runs that cover each layer.
template <class Kernel>
void for_each_run_of_layers(Device& device, const Features& features, Kernel kernel) {
  const u32 each = features.count / features.layers;
  const u32 runs = (each + kRun - 1) / kRun;
  device.for_each_group(runs * features.layers, [=] ROOMCUT_KERNEL(Group & group, u32 run) {
    const u32 first = run % runs * kRun;
    kernel(group, run / runs, run / runs * each + first, least(each - first, u32{kRun}));
  });
}

/// One pixel at random from each of equal stretches, since a fixed step could fall in with a pattern.
Features sample_pixels(Arena& arena, Features pixels) {
  const u32 each = pixels.count / pixels.layers;
  if (each <= kMostSamples) return pixels;
  const u32 count = kMostSamples * pixels.layers;
  const auto planes = arena.make<float>(std::size_t{kFeatures} * count);
  arena.device().for_each(count, [=] ROOMCUT_KERNEL(u32 i) {
    const u32 s = i % kMostSamples;
    const auto pixel = static_cast<u32>((u64{s} * each + scaled_to(scrambled(s), each)) / kMostSamples);
    for (u32 f = 0; f < kFeatures; ++f)
      planes.set(f * count + i, pixels.at(f, i / kMostSamples * each + pixel));
  });
  return {count, planes, pixels.layers};
}

/// Each centre starts at the sample farthest from those before it. Random memberships would start them all
/// at the mean, and spend most of the rounds on drawing them apart.
void seed_centres(Device& device, Features samples, u32 clusters, Span<Centre> centres) {
  Arena scratch(device);
  const u32 each = samples.count / samples.layers;
  const auto distances = scratch.filled<float>(samples.count, 1e9F);
  device.for_each_group(samples.layers, [=] ROOMCUT_KERNEL(Group & group, u32 layer) {
    const Features own = samples.from(layer * each);
    const auto nearest = distances.slice(layer * each, each);
    for (u32 k = 0; k < clusters; ++k) {
      const u32 seed = low_of(group.max(each, u64{0}, [&](u32 s) { return pack(ordered(nearest[s]), s); }));
      Centre centre;
      for (u32 f = 0; f < kFeatures; ++f) centre[f] = own.at(f, seed);
      group.once([&] { centres.set(layer * clusters + k, centre); });
      group.for_each(each, [&](u32 s) { nearest.set(s, least(nearest[s], distance2(own, s, centre))); });
    }
  });
}

}  // namespace

Features describe_pixels(Arena& arena, Raster<const u8> colors) {
  Device& device = arena.device();
  Arena scratch(device);
  const u32 width = colors.width;
  const u32 height = colors.height;
  const u32 count = colors.pixels() * colors.layers;
  const auto planes = arena.make<float>(std::size_t{kFeatures} * count);
  device.for_each(count, [=] ROOMCUT_KERNEL(u32 i) {
    const float red = colors.values[3 * std::size_t{i}];
    const float green = colors.values[3 * std::size_t{i} + 1];
    const float blue = colors.values[3 * std::size_t{i} + 2];
    planes.set(i, (red + green + blue) * (kBrightnessWeight / 3));
    planes.set(std::size_t{count} + i, red - green);
    planes.set(2 * std::size_t{count} + i, (red + green) / 2 - blue);
  });

  // Texture is the range of brightness in the calmest of the four 2 x 2 squares that hold a pixel, so that
  // the two sides of a clean edge have none, and do not become clusters of their own.
  const auto ranges = scratch.make<float>(count);
  for_each_pixel(device, width, height * colors.layers, [=] ROOMCUT_KERNEL(Pixel at) {
    const u32 top = at.row / height * height;
    // The last row and column repeat the square before them.
    const u32 right = least(at.column + 1, width - 1);
    const u32 below = least(at.row + 1, top + height - 1);
    const u32 left = greatest(right, 1U) - 1;
    const u32 above = greatest(below, top + 1) - 1;
    const float a = planes[above * width + left];
    const float b = planes[above * width + right];
    const float c = planes[below * width + left];
    const float d = planes[below * width + right];
    ranges.set(at.index, greatest(greatest(a, b), greatest(c, d)) - least(least(a, b), least(c, d)));
  });
  for_each_pixel(device, width, height * colors.layers, [=] ROOMCUT_KERNEL(Pixel at) {
    const u32 left = greatest(at.column, 1U) - 1;
    const u32 above = (at.row % height == 0 ? at.row : at.row - 1) * width;
    const float calmest = least(least(ranges[above + left], ranges[above + at.column]),
                                least(ranges[at.row * width + left], ranges[at.index]));
    planes.set(3 * std::size_t{count} + at.index, kTextureWeight * calmest);
  });
  return {count, planes, colors.layers};
}

View<Centre> fit_fuzzy_centres(Arena& arena, Features pixels, u32 clusters) {
  Device& device = arena.device();
  Arena scratch(device);
  const Features samples = sample_pixels(scratch, pixels);
  const u32 count = samples.count;
  const u32 each = count / samples.layers;
  const auto centres = arena.make<Centre>(std::size_t{clusters} * samples.layers);
  seed_centres(device, samples, clusters, centres);

  // A sample's membership of a cluster is its closeness to that centre over its closeness to all.
  const auto closeness = scratch.make<float>(std::size_t{clusters} * count);
  const auto totals = scratch.make<float>(count);
  for (u32 round = 0; round < kRounds; ++round) {
    for_each_run_of_layers(
        device, samples, [=] ROOMCUT_KERNEL(Group & group, u32 layer, u32 first, u32 size) {
          const Features part = samples.from(first);
          const auto total = totals.slice(first, size);
          group.for_each(size, [&](u32 s) { total.set(s, 0); });
          for (u32 k = 0; k < clusters; ++k) {
            const Centre centre = centres[layer * clusters + k];
            const auto close = closeness.slice(k * count + first, size);
            group.for_each(size,
                           [&](u32 s) { close.set(s, 1 / (distance2(part, s, centre) + kLeastDistance2)); });
            group.for_each(size, [&](u32 s) { total.set(s, total[s] + close[s]); });
          }
        });
    device.for_each_group(centres.count(), [=] ROOMCUT_KERNEL(Group & group, u32 k) {
      const u32 first = k / clusters * each;
      const Features own = samples.from(first);
      const auto weights = closeness.slice(k % clusters * count + first, each);
      const auto total = totals.slice(first, each);
      group.for_each(
          each, [&](u32 s) { weights.set(s, floorf(kWeightSteps * squared(weights[s] / total[s]) + 0.5F)); });
      const i32 weight = group.sum(each, [&](u32 s) { return static_cast<i32>(weights[s]); });
      Centre centre;
      for (u32 f = 0; f < kFeatures; ++f) {
        const i32 sum = group.sum(each, [&](u32 s) { return static_cast<i32>(weights[s] * own.at(f, s)); });
        centre[f] = static_cast<float>(sum) / static_cast<float>(greatest(weight, 1));
      }
      group.once([&] {
        if (weight != 0) centres.set(k, centre);
      });
    });
  }
  return centres;
}

View<u8> assign_clusters(Arena& arena, Features pixels, View<Centre> centres) {
  const auto clusters = arena.make<u8>(pixels.count);
  const u32 choices = centres.count() / pixels.layers;
  for_each_run_of_layers(
      arena.device(), pixels, [=] ROOMCUT_KERNEL(Group & group, u32 layer, u32 first, u32 size) {
        const Features part = pixels.from(first);
        // A distance's bits, with the cluster in place of the lowest.
        const auto best = group.scratch();
        constexpr auto kClusterBits = static_cast<i32>(kMostClusters - 1);
        group.for_each(size, [&](u32 i) { best.set(i, 0x7FFFFFFF); });
        for (u32 k = 0; k < choices; ++k) {
          const Centre centre = centres[layer * choices + k];
          group.for_each(size, [&](u32 i) {
            const i32 key = (bits_as<i32>(distance2(part, i, centre)) & ~kClusterBits) | static_cast<i32>(k);
            best.set(i, least(best[i], key));
          });
        }
        const auto out = clusters.slice(first, size);
        group.for_each(size, [&](u32 i) { out.set(i, static_cast<u8>(best[i] & kClusterBits)); });
      });
  return clusters;
}

}  // namespace roomcut::ROOMCUT_TARGET::photos
