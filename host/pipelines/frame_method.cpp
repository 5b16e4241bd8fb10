#include "host/pipelines/frame_method.hpp"

#include "kernels/pixels/floor.hpp"
#include "kernels/pixels/gravity.hpp"
#include "kernels/pixels/painting.hpp"
#include "kernels/pixels/paper/method.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

View<Stance> label_as_published(Arena& arena, const PixelImage& image, const StanceHints& hints,
                                PixelLabels labels, Span<float> features) {
  const auto found =
      segment_as_published(arena, image, hints.has_up ? hints.up : Vec3{0, -1, 0}, labels, features);
  const auto stance = arena.make<Stance>(1);
  arena.device().for_each(1, [=] ROOMCUT_KERNEL(u32) {
    const PaperFindings paper = found[0];
    stance.set(0, {paper.up,
                   {paper.floor_normal, paper.floor_offset_m},
                   paper.floor_offset_m,
                   paper.floor_object != 0 ? 1U : 0U,
                   0,
                   0,
                   0});
  });
  return stance;
}

}  // namespace

View<Stance> label_frame(Arena& arena, const DepthImage& depth, const PixelImage& image,
                         const RgbdOptions& options, const StanceHints& hints, const Past& past,
                         PixelLabels labels, Span<float> features) {
  Device& device = arena.device();
  const auto stage = [&](const char* name) {
    if (options.stages) device.begin_stage(name);
  };
  if (options.rules == Rules::kPaper) {
    stage("paper");
    return label_as_published(arena, image, hints, labels, features);
  }

  Arena scratch(device);
  stage("cells");
  const auto cells = make_cells(scratch, depth);
  stage("facets");
  const auto facets = grow_facets(scratch, cells);
  stage("recall");
  const auto recall = recall_last_frame(scratch, cells, past, hints.follows);
  stage("floor");
  const auto samples = take_samples(scratch, cells, facets, recall);
  const auto up = find_up(scratch, facets, hints, recall, past);
  const auto stance = find_floor(arena, facets, samples, up, hints, recall, past);
  device.for_each(1, [=] ROOMCUT_KERNEL(u32) { past.stance.set(0, stance[0]); });
  stage("walls");
  const auto enclosure = find_enclosure(scratch, facets, samples, stance);
  stage("objects");
  const auto things = find_things(scratch, cells, facets, enclosure);
  stage("ids");
  const auto ids =
      name_objects(scratch, cells, things.object, things.structure, things.object_total, recall, past);
  stage("labels");
  paint_pixels(device, depth, cells, facets, things, ids, labels);
  return stance;
}

}  // namespace roomcut::ROOMCUT_TARGET
