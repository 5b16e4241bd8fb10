#include "kernels/pixels/lifting.hpp"

#include "kernels/pixels/motion.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

using u16 = std::uint16_t;

constexpr u32 kUndistortionRounds = 20;
constexpr float kRayTolerancePixels = 0.25F;
constexpr float kNoRay = 2 * kFarthestM / kNearestM;
constexpr float kKinectFocalPerColumn = 525.F / 640;

struct Point2 {
  float x, y;
};

/// `Intrinsics` as a kernel can use it.
struct Lens {
  u32 width, height;
  float fx, fy, cx, cy, k1, k2, p1, p2, k3, k4, k5, k6;

  static Lens of(const Intrinsics& camera) {
    const auto f = [](double value) { return static_cast<float>(value); };
    const Distortion& d = camera.distortion;
    return {camera.width, camera.height, f(camera.fx), f(camera.fy), f(camera.cx), f(camera.cy), f(d.k1),
            f(d.k2),      f(d.p1),       f(d.p2),      f(d.k3),      f(d.k4),      f(d.k5),      f(d.k6)};
  }

  ROOMCUT_HD float radial(float r2) const {
    return (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  }
  ROOMCUT_HD Point2 distorted(Point2 p) const {
    const float r2 = p.x * p.x + p.y * p.y;
    const float scale = radial(r2);
    return {p.x * scale + 2 * p1 * p.x * p.y + p2 * (r2 + 2 * p.x * p.x),
            p.y * scale + p1 * (r2 + 2 * p.y * p.y) + 2 * p2 * p.x * p.y};
  }
  /// The ray through a pixel, by fixed-point iteration.
  ROOMCUT_HD Point2 ray(u32 column, u32 row, u32 rounds) const {
    const Point2 seen{(static_cast<float>(column) - cx) / fx, (static_cast<float>(row) - cy) / fy};
    Point2 p = seen;
    for (u32 round = 0; round < rounds; ++round) {
      const Point2 at = distorted(p);
      const float scale = radial(p.x * p.x + p.y * p.y);
      p = {p.x + (seen.x - at.x) / scale, p.y + (seen.y - at.y) / scale};
    }
    const Point2 at = distorted(p);
    const float miss = fabsf(at.x - seen.x) * fx + fabsf(at.y - seen.y) * fy;
    return miss < kRayTolerancePixels ? p : Point2{kNoRay, kNoRay};
  }
};

/// NaN is not.
ROOMCUT_HD bool in_range(Vec3 p) {
  return both(both(fabsf(p.x) < kFarthestM, fabsf(p.y) < kFarthestM), both(p.z<kFarthestM, p.z> kNearestM));
}

Span<float> make_padded(Arena& arena, std::size_t size) {
  const auto values = arena.make<float>(size + DepthImage::kPadding);
  fill(arena.device(), values.slice(size, DepthImage::kPadding), 0.F);
  return values;
}

DepthImage split_cloud(Arena& arena, const RgbdView& frame) {
  Arena scratch(arena.device());
  const auto xyz = scratch.borrow(std::span(frame.xyz, 3 * frame.pixels()));
  const auto x = make_padded(arena, frame.pixels());
  const auto y = make_padded(arena, frame.pixels());
  const auto z = make_padded(arena, frame.pixels());
  arena.device().for_each(static_cast<u32>(frame.pixels()), [=] ROOMCUT_KERNEL(u32 i) {
    const auto p = xyz.read_as<Vec3>(std::size_t{3} * i);
    x.set(i, in_range(p) ? p.x : 0);
    y.set(i, in_range(p) ? p.y : 0);
    z.set(i, in_range(p) ? p.z : 0);
  });
  const Intrinsics& size = frame.camera.depth;
  const PixelRays coordinates{x, y, size.width, arena.filled<float>(size.height)};
  return {size.width,  size.height, z,
          coordinates, true,        kKinectFocalPerColumn * static_cast<float>(size.width)};
}

template <class Stored, class Decode>
View<float> decode_each(Arena& arena, const RgbdView& frame, const PixelRays& rays, Decode decode) {
  Arena scratch(arena.device());
  const auto stored = scratch.borrow(std::span(static_cast<const Stored*>(frame.depth), frame.pixels()));
  const auto depths = make_padded(arena, frame.pixels());
  const u32 width = frame.camera.depth.width;
  for_each_pixel(arena.device(), width, frame.camera.depth.height, [=] ROOMCUT_KERNEL(Pixel at) {
    const float z = decode(stored[at.index]);
    const std::size_t ray = at.index - at.row * (width - rays.stride);
    const bool kept = in_range({rays.x[ray] * z, (rays.y[ray] + rays.down[at.row]) * z, z});
    depths.set(at.index, bits_as<float>(bits_as<i32>(z) & -static_cast<i32>(kept)));  // with no branch
  });
  return depths;
}

View<float> decode_metres(Arena& arena, const RgbdView& frame, const PixelRays& rays) {
  const auto metres = static_cast<float>(1 / frame.camera.depth_units_per_m);
  switch (frame.camera.encoding) {
    case DepthEncoding::kUint16:
      return decode_each<u16>(arena, frame, rays, [=] ROOMCUT_KERNEL(u16 stored) {
        return static_cast<float>(stored == 0xFFFF ? 0 : stored) * metres;
      });
    case DepthEncoding::kFloatMetres:
      return decode_each<float>(arena, frame, rays, [] ROOMCUT_KERNEL(float stored) { return stored; });
    case DepthEncoding::kSunRgbd:
      return decode_each<u16>(arena, frame, rays, [] ROOMCUT_KERNEL(u16 stored) {
        return static_cast<float>((stored >> 3 | stored << 13) & 0xFFFF) * 0.001F;
      });
    case DepthEncoding::kKinectDisparity:
      return decode_each<u16>(arena, frame, rays, [] ROOMCUT_KERNEL(u16 stored) {
        const float z = 1 / (3.3309495F - 0.0030711F * static_cast<float>(stored));
        return stored == 0 || stored >= 1084 ? 0 : z;
      });
  }
  return {};
}

ROOMCUT_KERNEL u32 color_at(View<u8> rgb, u32 pixel) {
  const std::size_t first = std::size_t{3} * pixel;
  return u32{rgb[first]} | u32{rgb[first + 1]} << 8 | u32{rgb[first + 2]} << 16;
}

View<u32> lift_colors(Arena& arena, const RgbdView& frame, const PixelImage& image) {
  Device& device = arena.device();
  const auto colors = arena.make<u32>(image.pixels());
  Arena scratch(device);
  if (!frame.camera.color || frame.xyz != nullptr) {
    const auto rgb = scratch.borrow(std::span(frame.rgb, 3 * frame.pixels()));
    device.for_each(colors.count(), [=] ROOMCUT_KERNEL(u32 i) { colors.set(i, color_at(rgb, i)); });
    return colors;
  }
  const Lens lens = Lens::of(frame.camera.color->intrinsics);
  const Motion to_color = Motion::of(frame.camera.color->from_depth);
  const auto rgb = scratch.borrow(std::span(frame.rgb, std::size_t{3} * lens.width * lens.height));
  device.for_each(colors.count(), [=] ROOMCUT_KERNEL(u32 i) {
    const Vec3 p = to_color.of_point(image.point(i));
    const Point2 at = lens.distorted({p.x / p.z, p.y / p.z});
    const auto column = static_cast<u32>(round_to_int(at.x * lens.fx + lens.cx));
    const auto row = static_cast<u32>(round_to_int(at.y * lens.fy + lens.cy));
    const bool seen = image.valid(i) && p.z > 0 && column < lens.width && row < lens.height;
    colors.set(i, seen ? color_at(rgb, row * lens.width + column) : 0);
  });
  return colors;
}

}  // namespace

PixelRays cast_rays(Arena& arena, const Intrinsics& camera) {
  const Lens lens = Lens::of(camera);
  const bool distorts = camera.distortion != Distortion{};
  const u32 rows = distorts ? lens.height : 1;
  const auto x = make_padded(arena, std::size_t{lens.width} * rows);
  const auto y = make_padded(arena, std::size_t{lens.width} * rows);
  const auto down = arena.make<float>(lens.height);
  for_each_pixel(arena.device(), lens.width, rows, [=] ROOMCUT_KERNEL(Pixel at) {
    const Point2 ray = lens.ray(at.column, at.row, distorts ? kUndistortionRounds : 0);
    x.set(at.index, ray.x);
    y.set(at.index, distorts ? ray.y : 0);
  });
  arena.device().for_each(
      lens.height, [=] ROOMCUT_KERNEL(u32 row) { down.set(row, distorts ? 0 : lens.ray(0, row, 0).y); });
  return {x, y, distorts ? lens.width : 0, down};
}

DepthImage decode_depth(Arena& arena, const RgbdView& frame, const PixelRays& rays) {
  if (frame.xyz != nullptr) return split_cloud(arena, frame);
  const Intrinsics& camera = frame.camera.depth;
  return {camera.width, camera.height, decode_metres(arena, frame, rays),
          rays,         false,         static_cast<float>(camera.fx)};
}

PixelImage lift_pixels(Arena& arena, const RgbdView& frame, const DepthImage& depth, bool with_color) {
  const auto x = arena.make<float>(depth.pixels());
  const auto y = arena.make<float>(depth.pixels());
  for_each_pixel(arena.device(), depth.width, depth.height, [=] ROOMCUT_KERNEL(Pixel at) {
    const Vec3 p = depth.point(at.column, at.row);
    x.set(at.index, p.x);
    y.set(at.index, p.y);
  });
  PixelImage image{depth.width, depth.height, x, y, depth.z.slice(0, depth.pixels()), {}, depth.focal};
  if (with_color && frame.rgb != nullptr) image.rgb = lift_colors(arena, frame, image);
  return image;
}

void interleave_pixels(Device& device, const PixelImage& image, Span<float> xyz, Span<u8> rgb) {
  device.for_each(image.pixels(), [=] ROOMCUT_KERNEL(u32 i) {
    const Vec3 p = image.valid(i) ? image.point(i) : Vec3{kNaN, kNaN, kNaN};
    const std::size_t first = std::size_t{3} * i;
    xyz.set(first, p.x);
    xyz.set(first + 1, p.y);
    xyz.set(first + 2, p.z);
    if (rgb.empty()) return;
    for (u32 channel = 0; channel < 3; ++channel)
      rgb.set(first + channel, static_cast<u8>(image.rgb[i] >> 8 * channel));
  });
}

}  // namespace roomcut::ROOMCUT_TARGET
