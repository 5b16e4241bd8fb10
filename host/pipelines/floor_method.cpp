#include "host/pipelines/floor_method.hpp"

#include <algorithm>

#include "kernels/floor/fuzzy_clusters.hpp"
#include "kernels/floor/markers.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

using namespace photos;

// Regions are found at about 320 x 240, so that their cost does not grow with the photo.
constexpr double kRegionPixels = 320 * 240;
constexpr u32 kLongestRegionSide = 2048;
// Under the default rules no region is wider, which keeps a wall of the floor's colour apart from it.
constexpr u32 kTileSide = 32;

net::Size region_size(const PhotoView& photo) {
  const double scale = std::min(1.0, std::sqrt(kRegionPixels / static_cast<double>(photo.pixels())));
  const auto side = [&](u32 full) {
    return std::clamp(static_cast<u32>(std::lround(full * scale)), 1U, kLongestRegionSide);
  };
  return {side(photo.width), side(photo.height)};
}

Raster<const u8> borrow(Arena& arena, const PhotoView& photo, const u8* values, u32 channels) {
  return {photo.width, photo.height,
          arena.borrow(std::span(values, values == nullptr ? 0 : channels * photo.pixels()))};
}

/// Sizes an image of the result, has `draw` fill it on the device, and queues its way back.
template <class T, class Draw>
void deliver(Arena& arena, const PhotoView& photo, bool wanted, Buffer<T>& image, const Draw& draw) {
  image.resize(wanted ? photo.pixels() : 0);
  if (!wanted) return;
  const Raster<T> raster{photo.width, photo.height, arena.stand_in(std::span(image))};
  draw(raster);
  fetch(arena.device(), raster.values, image.data());
}

/// Costs a host wait if the kernels are on a GPU and the network is not.
View<float> run_network(Arena& arena, void* stream, FloorNetwork& network, net::Batch batch, View<u8> input,
                        bool is_video) {
  const std::size_t pixels = batch.count * batch.size.pixels();
  batch.on_gpu = stream != nullptr && network.on_gpu();
  if (Device::kSharesHostMemory || batch.on_gpu) {
    const auto probability = arena.make<float>(pixels);
    batch.rgb = input.data();
    batch.probability = probability.data();
    batch.stream = stream;
    network.run(batch, is_video);
    return probability;
  }
  const std::vector<u8> rgb = download(arena.device(), input);
  std::vector<float> probability(pixels);
  batch.rgb = rgb.data();
  batch.probability = probability.data();
  network.run(batch, is_video);
  return arena.upload(probability);
}

/// A photo and its result.
struct Item {
  const PhotoView* photo;
  FloorResult* result;
  Raster<const u8> rgb;
};

/// The photos, in the order in which they are stacked, and how many make each stack. A stack has one size of
/// regions, and strokes only if it is one photo. On the CPU, one photo at a time fits the cache.
std::vector<u32> order_stacks(std::vector<Item>& items) {
  const auto size_of = [](const Item& item) {
    const net::Size size = region_size(*item.photo);
    const bool alone = Device::kSharesHostMemory || item.photo->markers != nullptr;
    return alone ? 0 : pack(size.width, size.height);
  };
  std::ranges::stable_sort(items, {}, size_of);
  std::vector<u32> layers;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i == 0 || size_of(items[i]) == 0 || size_of(items[i]) != size_of(items[i - 1])) layers.push_back(0);
    ++layers.back();
  }
  return layers;
}

/// What follows the network, for one stack. `probability` is empty if that did not run.
void finish_stack(Device& device, std::span<const Item> items, Raster<const float> probability,
                  const FloorOptions& options) {
  const auto stage = [&](const char* name) {
    if (options.stages) device.begin_stage(name);
  };
  Arena arena(device);
  const PhotoView& first = *items.front().photo;
  const bool paper = options.rules == Rules::kPaper;
  const bool merges = options.refine == Refinement::kMerge || first.markers != nullptr;
  const auto [width, height] = region_size(first);
  const u32 layers = probability.layers;
  const auto strokes = borrow(arena, first, first.markers, 1);
  Raster<const float> map = probability;
  const auto threshold = merges ? 0.5F : static_cast<float>(options.threshold);
  if (options.refine != Refinement::kOff && !paper) {
    stage("pruning");
    map = drop_unsure_patches(arena, probability, threshold, static_cast<float>(options.sure));
  }
  ColorRegions regions{};
  if (merges || options.regions) {
    stage("fuzzy c-means");
    const auto small = make_raster<u8>(arena, width, height, 3, layers);
    for (u32 i = 0; i < layers; ++i) resize_colors(device, items[i].rgb, small.layer(i));
    const auto colors = small.view();
    const Features features = describe_pixels(arena, colors);
    const auto clusters =
        assign_clusters(arena, features, fit_fuzzy_centres(arena, features, options.clusters));

    stage("regions");
    regions = connect_clusters(arena, colors, clusters, paper ? 0 : kTileSide);

    if (merges) {
      stage("merging");
      Evidence evidence{};
      if (!probability.values.empty()) {
        const auto resized = make_raster<float>(arena, width, height, 1, layers);
        for (u32 i = 0; i < layers; ++i) interpolate(device, map.layer(i), resized.layer(i));
        evidence.probability = resized.values;
      }
      if (first.markers != nullptr) evidence.strokes = shrink_strokes(arena, strokes, width, height);
      const auto sure = find_sure_pixels(arena, {width, height * layers, clusters}, evidence,
                                         static_cast<float>(options.sure));
      const auto marks =
          merge_by_similarity(arena, colors, regions, mark_regions(arena, regions, sure, evidence.strokes));
      const auto merged = make_raster<float>(arena, width, height, 1, layers);
      paint_marks(device, regions, marks, evidence.probability, paper ? View<Mark>() : sure, merged.values);
      map = merged.view();
    }
  }

  stage("enlarging");
  const Raster<const u32> numbers{width, height, regions.of_pixel, layers};
  for (u32 i = 0; i < layers; ++i) {
    Arena scratch(device);
    const PhotoView& photo = *items[i].photo;
    FloorResult& result = *items[i].result;
    result.width = photo.width;
    result.height = photo.height;
    deliver(scratch, photo, true, result.mask, [&](Raster<u8> mask) {
      cut_mask(device, map.layer(i), threshold, mask);
      obey_strokes(device, strokes.values, mask.values);
    });
    deliver(scratch, photo, options.probability, result.probability, [&](Raster<float> full) {
      interpolate(device, (probability.values.empty() ? map : probability).layer(i), full);
    });
    deliver(scratch, photo, options.regions, result.regions, [&](Raster<i32> full) {
      enlarge_labels(device, numbers.layer(i), regions.firsts.slice(i, 1), full);
    });
  }
}

/// Adds up the laps of each name, and shares them out.
void share_times(const std::vector<Lap>& laps, std::span<FloorResult* const> results) {
  std::vector<StageTime> stages;
  for (const Lap& lap : laps) {
    auto found = std::ranges::find(stages, lap.stage, &StageTime::stage);
    if (found == stages.end()) found = stages.insert(found, {lap.stage, 0});
    found->seconds += lap.seconds / static_cast<double>(results.size());
  }
  for (FloorResult* result : results) result->stages = stages;
}

}  // namespace

bool needs_network(const PhotoView& photo, const FloorOptions& options) {
  if (options.rules != Rules::kPaper || photo.markers == nullptr) return true;
  const std::span markers(photo.markers, photo.pixels());
  const auto lacks = [&](u8 mark) { return std::ranges::find(markers, mark) == markers.end(); };
  return lacks(kMarkFloor) || lacks(kMarkOther);
}

void find_floors(Device& device, void* stream, FloorNetwork& network, net::Size size, bool is_video,
                 const FloorOptions& options, std::span<const PhotoView* const> photos,
                 std::span<FloorResult* const> results) {
  Arena arena(device);
  const std::size_t pixels = size.pixels();
  if (options.stages) device.begin_stage("resizing");
  const auto input = arena.make<u8>(3 * pixels * photos.size());
  std::vector<Item> items;
  items.reserve(photos.size());
  for (std::size_t i = 0; i < photos.size(); ++i)
    items.push_back({photos[i], results[i], borrow(arena, *photos[i], photos[i]->rgb, 3)});
  const std::vector<u32> stacks = order_stacks(items);
  for (std::size_t i = 0; i < items.size() && pixels != 0; ++i)
    resize_colors(device, items[i].rgb, {size.width, size.height, input.slice(3 * pixels * i, 3 * pixels)});

  View<float> probability;
  if (pixels != 0) {
    if (options.stages) device.begin_stage("network");
    probability =
        run_network(arena, stream, network, {.size = size, .count = photos.size()}, input, is_video);
  }

  std::size_t first = 0;
  for (const u32 layers : stacks) {
    finish_stack(device, std::span(items).subspan(first, layers),
                 {size.width, size.height, probability.slice(pixels * first, pixels * layers), layers},
                 options);
    first += layers;
  }
  if (options.stages) return share_times(device.finish_stages(), results);
  device.wait();
  for (FloorResult* result : results) result->stages.clear();
}

}  // namespace roomcut::ROOMCUT_TARGET
