#include "kernels/pixels/paper/attributes.hpp"

#include "kernels/core/moments.hpp"

namespace roomcut::ROOMCUT_TARGET::paper {
namespace {

/// The last 24 pairs of grey levels, a byte each. A matrix of counts would not stay in a GPU's registers.
struct PairsSeen {
  static constexpr u64 kOnes = 0x0101010101010101;
  static constexpr u64 kNoPairs = 64 * kOnes;

  Triple<u64> bytes{kNoPairs, kNoPairs, kNoPairs};

  /// How often `pair`, which is under 64, has come before.
  ROOMCUT_HD i32 add(u32 pair) {
    const auto equal = [&](u64 word) { return (128 * kOnes - (word ^ pair * kOnes)) & 128 * kOnes; };
    const u32 before = count_bits(equal(bytes.x) | equal(bytes.y) >> 1 | equal(bytes.z) >> 2);
    bytes = {bytes.x << 8 | pair, bytes.y << 8 | bytes.x >> 56, bytes.z << 8 | bytes.y >> 56};
    return static_cast<i32>(before);
  }
};

}  // namespace

View<u8> find_values(Arena& arena, PixelImage image) {
  if (image.rgb.empty()) return arena.filled<u8>(image.pixels());
  const auto values = arena.make<u8>(image.pixels());
  arena.device().for_each(image.pixels(), [=] ROOMCUT_KERNEL(u32 i) {
    const u32 rgb = image.rgb[i];
    values.set(i, static_cast<u8>(greatest(greatest(rgb & 0xFF, rgb >> 8 & 0xFF), rgb >> 16 & 0xFF)));
  });
  return values;
}

View<float> blur_values(Arena& arena, PixelImage image, View<u8> values) {
  const auto blurred = arena.make<float>(image.pixels());
  for_each_pixel(arena.device(), image.width, image.height, [=] ROOMCUT_KERNEL(Pixel pixel) {
    const std::size_t left = pixel.column > 0 ? 1 : 0;
    const std::size_t right = pixel.column + 1 < image.width ? 1 : 0;
    const auto row = [&](std::size_t i) { return values[i - left] + 2 * values[i] + values[i + right]; };
    const std::size_t above = pixel.index - (pixel.row > 0 ? image.width : 0);
    const std::size_t below = pixel.index + (pixel.row + 1 < image.height ? image.width : 0);
    blurred.set(pixel.index, static_cast<float>(row(above) + 2 * row(pixel.index) + row(below)) / 16);
  });
  return blurred;
}

View<Vec3> fit_normals(Arena& arena, PixelImage image) {
  // Five by five neighbours, spaced to span about 1.7 degrees: closer ones lie on one step of a Kinect's
  // depth.
  constexpr i32 kReach = 2;
  constexpr float kSpacingRad = 0.0075F;
  constexpr float kSteepest = 4;  // depth against distance across; past it a neighbour is on another surface
  const i32 spacing = greatest(round_to_int(image.focal * kSpacingRad), 1);

  const auto normals = arena.make<Vec3>(image.pixels());
  for_each_pixel(arena.device(), image.width, image.height, [=] ROOMCUT_KERNEL(Pixel pixel) {
    const Vec3 centre = image.point(static_cast<u32>(pixel.index));
    if (centre.z <= 0) return normals.set(pixel.index, {0, 0, 0});
    const float gap_m = kSteepest * kReach * kSpacingRad * centre.z + 2 * depth_noise_m(centre.z);
    Spread spread{};
    Vec3 sum{};
    float count = 0;
    for (i32 down = -kReach; down <= kReach; ++down) {
      const u32 row = pixel.row + static_cast<u32>(down * spacing);
      if (row >= image.height) continue;
      for (i32 right = -kReach; right <= kReach; ++right) {
        const u32 column = pixel.column + static_cast<u32>(right * spacing);
        if (column >= image.width || !image.valid(row * image.width + column)) continue;
        const Vec3 offset = image.point(row * image.width + column) - centre;
        if (fabsf(offset.z) > gap_m) continue;
        spread = spread + Spread::outer(offset);
        sum = sum + offset;
        count += 1;
      }
    }
    normals.set(pixel.index, facing(thinnest_direction(spread + Spread::outer(sum) * (-1 / count)), -centre));
  });
  return normals;
}

View<Texture> measure_texture(Arena& arena, PixelImage image, View<u8> values) {
  constexpr u32 kReach = 2;
  constexpr i32 kLevels = 8;

  const auto textures = arena.make<Texture>(image.pixels());
  for_each_pixel(arena.device(), image.width, image.height, [=] ROOMCUT_KERNEL(Pixel pixel) {
    const u32 first = pixel.column - least(pixel.column, u32{kReach});
    const u32 last = least(pixel.column + kReach, image.width - 1);
    PairsSeen seen;
    i32 pairs = 0, a_sum = 0, b_sum = 0, aa = 0, bb = 0, ab = 0, entries_squared = 0;
    float closeness = 0;
    for (u32 row = pixel.row - least(pixel.row, u32{kReach});
         row <= least(pixel.row + kReach, image.height - 1); ++row) {
      for (u32 i = row * image.width + first; i < row * image.width + last; ++i) {
        const i32 a = values[i] / (256 / kLevels);
        const i32 b = values[i + 1] / (256 / kLevels);
        entries_squared += 2 * seen.add(static_cast<u32>(a * kLevels + b)) + 1;
        closeness += 1 / (1 + fabsf(static_cast<float>(a - b)));
        ++pairs;
        a_sum += a;
        b_sum += b;
        aa += a * a;
        bb += b * b;
        ab += a * b;
      }
    }
    const float share = 1 / static_cast<float>(greatest(pairs, 1));
    const auto variances = static_cast<float>((pairs * aa - a_sum * a_sum) * (pairs * bb - b_sum * b_sum));
    const auto covariance = static_cast<float>(pairs * ab - a_sum * b_sum);
    textures.set(pixel.index, {.contrast = static_cast<float>(aa + bb - 2 * ab) * share,
                               .correlation = variances > 0 ? covariance / sqrtf(variances) : 1,
                               .energy = static_cast<float>(entries_squared) * share * share,
                               .homogeneity = closeness * share});
  });
  return textures;
}

}  // namespace roomcut::ROOMCUT_TARGET::paper
