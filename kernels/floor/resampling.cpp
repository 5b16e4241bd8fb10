#include "kernels/floor/resampling.hpp"

namespace roomcut::ROOMCUT_TARGET::photos {
namespace {

/// The stretch of a line of `from` pixels that pixel `at` of `to` averages, in 1 / (2 * to) of a pixel. With
/// `from` up to 2^15 and `to` under 2^14 it fits in 32 bits, and so do sums of bytes by weight.
struct Window {
  i32 begin, end, pixel;

  ROOMCUT_HD static Window of(u32 at, u32 from, u32 to) {
    const auto centre = static_cast<i32>((2 * at + 1) * from);
    const auto half = static_cast<i32>(greatest(from, to));
    return {greatest(centre - half, 0), least(centre + half, static_cast<i32>(2 * to * from)),
            static_cast<i32>(2 * to)};
  }
  ROOMCUT_HD i32 first() const { return begin / pixel; }
  ROOMCUT_HD bool reaches(i32 source) const { return source * pixel < end; }
  ROOMCUT_HD i32 weight(i32 source) const {
    return least(end, (source + 1) * pixel) - greatest(begin, source * pixel);
  }
  ROOMCUT_HD float share() const { return 1 / static_cast<float>(end - begin); }
};

/// The two pixels of `from` about the centre of pixel `at` of `to`.
struct Between {
  u32 low, high;
  float along;

  ROOMCUT_HD static Between of(u32 at, u32 from, u32 to) {
    const float scale = static_cast<float>(from) / static_cast<float>(to);
    const float place =
        clamped((static_cast<float>(at) + 0.5F) * scale - 0.5F, 0.F, static_cast<float>(from - 1));
    const auto low = static_cast<i32>(place);
    return {static_cast<u32>(low), least(static_cast<u32>(low) + 1, from - 1),
            place - static_cast<float>(low)};
  }
  ROOMCUT_HD float mix(float a, float b) const { return a + (b - a) * along; }
};

/// Calls `kernel(group, row, first, count)` for runs of at most a group's scratch words that cover each row.
template <class Kernel>
void for_each_run(Device& device, u32 length, u32 rows, Kernel kernel) {
  constexpr u32 kStretch = Group::kScratchWords;
  const u32 runs = (length + kStretch - 1) / kStretch;
  device.for_each_group(runs * rows, [=] ROOMCUT_KERNEL(Group & group, u32 run) {
    const u32 first = run % runs * kStretch;
    kernel(group, run / runs, first, least(length - first, u32{kStretch}));
  });
}

/// Rows go last, since that pass, at the full size, then needs no gather.
template <class T, class Finish>
void enlarge(Device& device, Raster<const float> from, Raster<T> to, Finish finish) {
  Arena scratch(device);
  const auto wide = scratch.make<float>(std::size_t{to.width} * from.height);
  for_each_pixel(device, to.width, from.height, [=] ROOMCUT_KERNEL(Pixel at) {
    const Between between = Between::of(at.column, from.width, to.width);
    const u32 row = at.row * from.width;
    wide.set(at.index, between.mix(from.values[row + between.low], from.values[row + between.high]));
  });
  for_each_run(device, to.width, to.height, [=] ROOMCUT_KERNEL(Group & group, u32 row, u32 first, u32 count) {
    const Between between = Between::of(row, from.height, to.height);
    const auto above = wide.slice(std::size_t{between.low} * to.width + first, count);
    const auto below = wide.slice(std::size_t{between.high} * to.width + first, count);
    const auto out = to.values.slice(std::size_t{row} * to.width + first, count);
    group.for_each(count, [&](u32 i) { out.set(i, finish(between.mix(above[i], below[i]))); });
  });
}

}  // namespace

void resize_colors(Device& device, Raster<const u8> from, Raster<u8> to) {
  Arena scratch(device);
  const u32 length = 3 * from.width;
  const auto flat = scratch.make<float>(std::size_t{length} * to.height);
  for_each_run(device, length, to.height, [=] ROOMCUT_KERNEL(Group & group, u32 row, u32 first, u32 count) {
    const Window window = Window::of(row, from.height, to.height);
    const auto sums = group.scratch();
    group.for_each(count, [&](u32 i) { sums.set(i, 0); });
    for (i32 source = window.first(); window.reaches(source); ++source) {
      const i32 weight = window.weight(source);
      const auto bytes = from.values.slice(static_cast<std::size_t>(source) * length + first, count);
      group.for_each(count, [&](u32 i) { sums.set(i, sums[i] + weight * bytes[i]); });
    }
    const auto out = flat.slice(std::size_t{row} * length + first, count);
    group.for_each(count, [&](u32 i) { out.set(i, static_cast<float>(sums[i]) * window.share()); });
  });
  for_each_pixel(device, to.width, to.height, [=] ROOMCUT_KERNEL(Pixel at) {
    const Window window = Window::of(at.column, from.width, to.width);
    Array<float, 3> sums{};
    for (i32 source = window.first(); window.reaches(source); ++source) {
      const auto weight = static_cast<float>(window.weight(source));
      for (u32 c = 0; c < 3; ++c) sums[c] += weight * flat[std::size_t{at.row} * length + 3 * source + c];
    }
    for (u32 c = 0; c < 3; ++c)
      to.values.set(3 * at.index + c, static_cast<u8>(round_to_int(sums[c] * window.share())));
  });
}

void interpolate(Device& device, Raster<const float> from, Raster<float> to) {
  enlarge(device, from, to, [] ROOMCUT_KERNEL(float value) { return value; });
}

void cut_mask(Device& device, Raster<const float> from, float threshold, Raster<u8> to) {
  enlarge(device, from, to,
          [=] ROOMCUT_KERNEL(float value) { return static_cast<u8>(value > threshold ? 255 : 0); });
}

void enlarge_labels(Device& device, Raster<const u32> from, View<u32> first, Raster<i32> to) {
  for_each_pixel(device, to.width, to.height, [=] ROOMCUT_KERNEL(Pixel at) {
    const u32 column = (2 * at.column + 1) * from.width / (2 * to.width);
    const u32 row = (2 * at.row + 1) * from.height / (2 * to.height);
    to.values.set(at.index, static_cast<i32>(from.values[row * from.width + column] - first[0] + 1));
  });
}

}  // namespace roomcut::ROOMCUT_TARGET::photos
