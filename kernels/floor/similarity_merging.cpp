#include "kernels/floor/similarity_merging.hpp"

namespace roomcut::ROOMCUT_TARGET::photos {
namespace {

constexpr u32 kBins = 16 * 16 * 16;
// The square roots of a histogram's shares are held in this many steps, so a product sums to about 2^30.
constexpr float kRootSteps = 32'768;
constexpr u32 kTurnsBetweenWaits = 32;
// As a cluster's weight, this makes it the one that is joined.
constexpr u32 kMarkedWeight = 1U << 31;

ROOMCUT_KERNEL u32 bin_of(View<u8> rgb, u32 pixel) {
  u32 bin = 0;
  for (u32 c = 0; c < 3; ++c) bin = 16 * bin + rgb[3 * pixel + c] / 16;
  return bin;
}

/// A row for each region, over only the bins that its photo uses: a few hundred, for a room.
struct Histograms {
  u32 bins;
  Span<u32> counts;
  Span<i32> roots;
  Span<u32> pixels;

  template <class T>
  ROOMCUT_KERNEL Span<T> row(Span<T> table, u32 region) const {
    return table.slice(std::size_t{region} * bins, bins);
  }
};

Histograms count_colors(Arena& arena, Raster<const u8> colors, const ColorRegions& regions) {
  Device& device = arena.device();
  Arena scratch(device);
  const u32 pixels = regions.of_pixel.count();
  const auto bin_of_pixel = scratch.make<u32>(pixels);
  const auto used = scratch.filled<u32>(std::size_t{kBins} * colors.layers);
  device.for_each(pixels, [=] ROOMCUT_KERNEL(u32 i) {
    const u32 bin = i / colors.pixels() * kBins + bin_of(colors.values, i);
    bin_of_pixel.set(i, bin);
    used.atomic_or(bin, 1);
  });
  const Ranges places = lay_out(scratch, used.count(), [=] ROOMCUT_KERNEL(u32 bin) { return used[bin]; });
  const auto most_bins = scratch.filled<u32>(1);
  device.for_each(colors.layers, [=] ROOMCUT_KERNEL(u32 layer) {
    most_bins.atomic_max(0, places.begin((layer + 1) * kBins) - places.begin(layer * kBins));
  });
  const u32 bins = download(device, most_bins).front();
  const std::size_t size = std::size_t{regions.count} * bins;
  const Histograms histograms{bins, arena.filled<u32>(size), arena.make<i32>(size),
                              arena.filled<u32>(regions.count)};
  device.sum_by(pixels, histograms.counts, [=] ROOMCUT_KERNEL(u32 i, Adder<u32> add) {
    const u32 bin = bin_of_pixel[i];
    add(regions.of_pixel[i] * bins + places.begin(bin) - places.begin(bin / kBins * kBins), 1);
  });
  device.sum_by(pixels, histograms.pixels,
                [=] ROOMCUT_KERNEL(u32 i, Adder<u32> add) { add(regions.of_pixel[i], 1); });
  return histograms;
}

/// Leaves each unmarked region's most similar neighbour in `graph.best`.
void find_most_similar(Device& device, const ClusterGraph<Border>& graph, const Histograms& histograms,
                       View<Mark> marks) {
  device.for_each_group(graph.live_nodes(), [=] ROOMCUT_KERNEL(Group & group, u32 r) {
    const u32 pixels = histograms.pixels[r];
    group.once([&] {
      graph.best.set(r, 0);
      graph.weight.set(r, marks[r] == Mark::kUnmarked ? pixels : kMarkedWeight);
    });
    if (!graph.has_grown(r)) return;
    const auto counts = histograms.row(histograms.counts, r);
    const auto roots = histograms.row(histograms.roots, r);
    const float share = 1 / static_cast<float>(pixels);
    group.for_each(histograms.bins, [&](u32 bin) {
      roots.set(bin, static_cast<i32>(kRootSteps *
                                      sqrtf(static_cast<float>(static_cast<i32>(counts[bin])) * share)));
    });
  });
  device.for_each_group(graph.live_edges(), [=] ROOMCUT_KERNEL(Group & group, u32 e) {
    const Link link = graph.edges.link[e];
    if (link.a == link.b) return;
    const bool a_seeks = marks[link.a] == Mark::kUnmarked;
    const bool b_seeks = marks[link.b] == Mark::kUnmarked;
    if (!a_seeks && !b_seeks) return;
    const bool stale = graph.has_grown(link.a) || graph.has_grown(link.b);
    const auto a = histograms.row(histograms.roots, link.a);
    const auto b = histograms.row(histograms.roots, link.b);
    const i32 similarity = group.sum(stale ? histograms.bins : 0, [&](u32 bin) { return a[bin] * b[bin]; });
    group.once([&] {
      // Neighbours with no colour in common rank by the length of their border.
      if (stale) graph.edges.rank.set(e, static_cast<u32>(similarity) + graph.border(e).length);
      if (a_seeks) graph.best.atomic_max(link.a, pack(graph.edges.rank[e], link.b));
      if (b_seeks) graph.best.atomic_max(link.b, pack(graph.edges.rank[e], link.a));
    });
  });
}

/// Drops the wishes that are not of this turn's kind, unless their layer has none that is. `found` starts at
/// 0 for each.
void keep_turn(Device& device, const ClusterGraph<Border>& graph, const ColorRegions& regions,
               View<Mark> marks, bool to_marked, Span<u32> found) {
  const auto in_turn = [=]
      ROOMCUT_KERNEL(u32 r) { return (marks[low_of(graph.best[r])] != Mark::kUnmarked) == to_marked; };
  device.for_each(graph.live_nodes(), [=] ROOMCUT_KERNEL(u32 r) {
    if (graph.wish(r) != r && in_turn(r)) found.atomic_or(regions.layer_of(r), 1);
  });
  device.for_each(graph.live_nodes(), [=] ROOMCUT_KERNEL(u32 r) {
    if (!in_turn(r) && found[regions.layer_of(r)] != 0) graph.best.set(r, 0);
  });
}

void add_histograms(Device& device, const ClusterGraph<Border>& graph, const Histograms& histograms) {
  device.for_each_group(graph.live_nodes(), [=] ROOMCUT_KERNEL(Group & group, u32 r) {
    const u32 to = graph.target[r];
    if (to == r || graph.best[r] == 0) return;  // it stays, or joined in an earlier turn
    const auto counts = histograms.row(histograms.counts, r);
    const auto totals = histograms.row(histograms.counts, to);
    group.for_each(histograms.bins, [&](u32 bin) {
      if (counts[bin] != 0) totals.atomic_sum(bin, counts[bin]);
    });
  });
}

}  // namespace

View<Mark> merge_by_similarity(Arena& arena, Raster<const u8> colors, const ColorRegions& regions,
                               View<Mark> marks) {
  Device& device = arena.device();
  Arena scratch(device);
  const Histograms histograms = count_colors(scratch, colors, regions);
  const auto roots = make_indices(scratch, regions.count);
  auto graph = make_cluster_graph<Border>(scratch, regions.links,
                                          copy_of(scratch, regions.borders, regions.borders.count()), roots);
  const auto found = scratch.make<u32>(std::size_t{kTurnsBetweenWaits} * colors.layers);
  const auto add_pixels = [=]
      ROOMCUT_KERNEL(u32 r, u32 to) { histograms.pixels.atomic_sum(to, histograms.pixels[r]); };
  // A turn that joins nothing ends the graph's life, and any other leaves fewer regions.
  do {
    drop_dead_edges(device, graph);
    fill(device, found, 0U);
    for (u32 turn = 0; turn < kTurnsBetweenWaits; ++turn) {
      find_most_similar(device, graph, histograms, marks);
      keep_turn(device, graph, regions, marks, turn % 2 == 0,
                found.slice(turn * colors.layers, colors.layers));
      choose_joins(device, graph, add_pixels);
      add_histograms(device, graph, histograms);
      end_if_settled(device, graph);
      follow_joins(device, graph);
    }
  } while (download(device, graph.live_nodes().held).front() != 0);

  find_roots(device, graph.target, roots, regions.count);
  const auto merged = arena.make<Mark>(regions.count);
  device.for_each(regions.count, [=] ROOMCUT_KERNEL(u32 r) { merged.set(r, marks[roots[r]]); });
  return merged;
}

}  // namespace roomcut::ROOMCUT_TARGET::photos
