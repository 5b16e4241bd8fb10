#include "kernels/floor/markers.hpp"

#include "kernels/pixels/paper/components.hpp"

namespace roomcut::ROOMCUT_TARGET::photos {
namespace {

/// A stroke casts doubt on its own square of this side and the eight around it.
constexpr u32 kDoubtSide = 32;

/// One pixel in this many must be sure for a patch to stay.
constexpr u32 kPixelsPerSurePixel = 1000;
/// One in this many must have at most a quarter of a sure pixel's doubt for a picture to have a floor at all.
/// On photos held out of training and their crops, this made the fewest errors of both kinds together.
constexpr u32 kPixelsPerSurestPixel = 250;

ROOMCUT_HD Mark mark_of(u8 stroke) {
  return stroke == 255 ? Mark::kFloor : stroke == 0 ? Mark::kOther : Mark::kUnmarked;
}

struct Votes {
  using Word = u32;
  u32 pixels, sure_floor, sure_other, floor_strokes, other_strokes;
};

/// For each square, a bit for each cluster that a stroke there gives to floor (in the high half) or to other,
/// against the network.
Raster<const u64> find_doubts(Arena& arena, Raster<const u8> clusters, Evidence evidence) {
  const u32 columns = clusters.width / kDoubtSide + 1;
  const u32 rows = clusters.height / kDoubtSide + 1;
  const auto doubts = arena.filled<u64>(std::size_t{columns} * rows);
  if (evidence.strokes.empty()) return {columns, rows, doubts};
  for_each_pixel(arena.device(), clusters.width, clusters.height, [=] ROOMCUT_KERNEL(Pixel at) {
    const Mark stroke = evidence.strokes[at.index];
    const bool floor = stroke == Mark::kFloor;
    if (stroke == Mark::kUnmarked || floor == (evidence.probability[at.index] > 0.5F)) return;
    const u32 column = at.column / kDoubtSide;
    const u32 row = at.row / kDoubtSide;
    for (u32 y = greatest(row, 1U) - 1; y < least(row + 2, rows); ++y) {
      for (u32 x = greatest(column, 1U) - 1; x < least(column + 2, columns); ++x)
        doubts.atomic_or(y * columns + x, u64{1} << (clusters.values[at.index] + (floor ? 32 : 0)));
    }
  });
  return {columns, rows, doubts};
}

}  // namespace

Raster<const float> drop_unsure_patches(Arena& arena, Raster<const float> probability, float threshold,
                                        float sure) {
  Device& device = arena.device();
  Arena scratch(device);
  const u32 each = probability.pixels();
  const auto values = probability.values;
  const u32 pixels = values.count();
  const auto above = scratch.make<u8>(pixels);
  device.for_each(pixels,
                  [=] ROOMCUT_KERNEL(u32 i) { above.set(i, values[i] > threshold ? 1 + i / each % 2 : 0); });
  const auto patch = paper::connect_kinds(scratch, probability.width, above);
  const auto sure_pixels = scratch.filled<u32>(pixels);
  device.sum_by(pixels, sure_pixels, [=] ROOMCUT_KERNEL(u32 i, Adder<u32> add) {
    if (values[i] >= sure) add(patch[i], 1);
  });
  const auto surest_pixels = scratch.filled<u32>(probability.layers);
  device.sum_by(pixels, surest_pixels, [=] ROOMCUT_KERNEL(u32 i, Adder<u32> add) {
    if (4 * values[i] >= 3 + sure) add(i / each, 1);
  });
  const auto kept = make_raster<float>(arena, probability.width, probability.height, 1, probability.layers);
  device.for_each(pixels, [=] ROOMCUT_KERNEL(u32 i) {
    const bool dropped = above[i] != 0 && (u64{surest_pixels[i / each]} * kPixelsPerSurestPixel < each ||
                                           u64{sure_pixels[patch[i]]} * kPixelsPerSurePixel < each);
    kept.values.set(i, dropped ? 0 : values[i]);
  });
  return kept.view();
}

View<Mark> shrink_strokes(Arena& arena, Raster<const u8> strokes, u32 width, u32 height) {
  Device& device = arena.device();
  Arena scratch(device);
  const auto seen = scratch.filled<u32>(std::size_t{width} * height);
  for_each_pixel(device, strokes.width, strokes.height, [=] ROOMCUT_KERNEL(Pixel at) {
    const Mark mark = mark_of(strokes.values[at.index]);
    if (mark == Mark::kUnmarked) return;
    seen.atomic_or(at.row * height / strokes.height * width + at.column * width / strokes.width,
                   static_cast<u32>(mark));
  });
  const auto marks = arena.make<Mark>(seen.size());
  device.for_each(seen.count(), [=] ROOMCUT_KERNEL(u32 i) {
    marks.set(i, seen[i] == 3 ? Mark::kUnmarked : static_cast<Mark>(seen[i]));
  });
  return marks;
}

View<Mark> find_sure_pixels(Arena& arena, Raster<const u8> clusters, Evidence evidence, float sure) {
  if (evidence.probability.empty()) return {};
  Arena scratch(arena.device());
  const auto doubts = find_doubts(scratch, clusters, evidence);
  const auto marks = arena.make<Mark>(clusters.pixels());
  for_each_pixel(arena.device(), clusters.width, clusters.height, [=] ROOMCUT_KERNEL(Pixel at) {
    const float probability = evidence.probability[at.index];
    const bool floor = probability > 0.5F;
    const u64 doubted = doubts.values[at.row / kDoubtSide * doubts.width + at.column / kDoubtSide];
    const bool trusted = (doubted >> (clusters.values[at.index] + (floor ? 0 : 32)) & 1) == 0;
    const bool is_sure = trusted && (floor ? probability : 1 - probability) >= sure;
    marks.set(at.index, !is_sure ? Mark::kUnmarked : floor ? Mark::kFloor : Mark::kOther);
  });
  return marks;
}

View<Mark> mark_regions(Arena& arena, const ColorRegions& regions, View<Mark> sure, View<Mark> strokes) {
  Device& device = arena.device();
  Arena scratch(device);
  const auto votes = scratch.filled<Votes>(regions.count);
  device.sum_by(regions.of_pixel.count(), votes, [=] ROOMCUT_KERNEL(u32 i, Adder<Votes> add) {
    const auto is = [&](View<Mark> marks, Mark mark) { return !marks.empty() && marks[i] == mark ? 1U : 0U; };
    add(regions.of_pixel[i], {1, is(sure, Mark::kFloor), is(sure, Mark::kOther), is(strokes, Mark::kFloor),
                              is(strokes, Mark::kOther)});
  });
  const auto marks = arena.make<Mark>(regions.count);
  device.for_each(regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    const Votes v = votes[r];
    Mark mark = Mark::kUnmarked;
    if (2 * v.sure_floor > v.pixels) mark = Mark::kFloor;
    if (2 * v.sure_other > v.pixels) mark = Mark::kOther;
    if (v.floor_strokes + v.other_strokes != 0)
      mark = v.floor_strokes > v.other_strokes ? Mark::kFloor : Mark::kOther;
    marks.set(r, mark);
  });
  return marks;
}

void paint_marks(Device& device, const ColorRegions& regions, View<Mark> marks, View<float> probability,
                 View<Mark> kept, Span<float> map) {
  device.for_each(map.count(), [=] ROOMCUT_KERNEL(u32 i) {
    const Mark mark = marks[regions.of_pixel[i]];
    const bool floor = mark == Mark::kFloor;
    const bool stays = !probability.empty() && (mark == Mark::kUnmarked || floor == (probability[i] > 0.5F) ||
                                                (!kept.empty() && kept[i] != Mark::kUnmarked));
    map.set(i, stays ? probability[i] : floor ? 1.F : 0.F);
  });
}

void obey_strokes(Device& device, View<u8> strokes, Span<u8> mask) {
  device.for_each(strokes.count(), [=] ROOMCUT_KERNEL(u32 i) {
    if (mark_of(strokes[i]) != Mark::kUnmarked) mask.set(i, strokes[i]);
  });
}

}  // namespace roomcut::ROOMCUT_TARGET::photos
