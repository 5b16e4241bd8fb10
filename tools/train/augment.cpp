#include "tools/train/augment.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace roomcut::train {
namespace {

using net::abi::kHintChannels;
using net::abi::kHintStepPx;
using rooms::Random;
using Colour = std::array<float, 3>;

/// What light and camera do to the colours.
struct Look {
  std::array<Colour, 3> mixing;
  std::array<float, 256> tones;
  float slope_u, slope_v;                ///< of the light across the picture
  float edge_u, edge_v, edge_at, shade;  ///< a band of shadow or glare
  float exposure = 1, noise, blur_x = 0, blur_y = 0;

  explicit Look(Random& random) {
    const float saturation = random.chance(0.06) ? 0 : between(random, 0.55, 1.35);
    const float hue = within(random, random.chance(0.2) ? 1.0 : 0.15);
    const float brightness = std::exp(between(random, -0.35, 0.3));
    for (int out = 0; out < 3; ++out) {
      const float gain = brightness * (1 + within(random, saturation > 0 ? 0.1 : 0));
      for (int in = 0; in < 3; ++in) {
        const float turned = in == out ? 0 : in == (out + 1) % 3 ? hue : -hue;
        mixing[out][in] = gain * ((1 - saturation) / 3 + saturation * ((in == out ? 1 : 0) + turned / 2));
      }
    }
    const float gamma = std::exp(between(random, -0.45, 0.3));
    const float black = between(random, -12, 22);
    for (int i = 0; i < 256; ++i) tones[i] = black + (255 - black) * std::pow(i / 255.0F, gamma);
    slope_u = within(random, 0.4);
    slope_v = within(random, 0.5);
    edge_u = within(random, 14);
    edge_v = within(random, 22);
    edge_at = within(random, 5);
    shade = random.chance(0.25) ? between(random, -0.45, 0.45) : 0;
    noise = between(random, 0, random.chance(0.2) ? 9 : 2.5);
    if (random.chance(0.25)) shake(random, 1.2);
  }

  void shake(Random& random, double reach_px) {
    blur_x = within(random, reach_px);
    blur_y = within(random, reach_px);
  }
};

/// Adds `weight` times the bilinear sample of a grid of `Channels` to `sum`.
template <std::size_t Channels, class T>
void sample(const T* grid, Size size, float x, float y, float weight, float* sum) {
  x = std::clamp(x - 0.5F, 0.0F, static_cast<float>(size.width - 1));
  y = std::clamp(y - 0.5F, 0.0F, static_cast<float>(size.height - 1));
  const auto left = static_cast<std::uint32_t>(x), top = static_cast<std::uint32_t>(y);
  const float s = x - static_cast<float>(left), t = y - static_cast<float>(top);
  const T* const above = grid + (std::size_t{top} * size.width + left) * Channels;
  const T* const below = above + (top + 1 < size.height ? size.width * Channels : 0);
  const std::size_t right = left + 1 < size.width ? Channels : 0;
  for (std::size_t i = 0; i < Channels; ++i)
    sum[i] += weight * ((above[i] * (1 - s) + above[right + i] * s) * (1 - t) +
                        (below[i] * (1 - s) + below[right + i] * s) * t);
}

/// Paints the columns from `begin` up to `end`, which are whole hints apart.
void paint(const Example& example, const View& view, const Look& look, std::uint64_t key,
           const Canvas& canvas, std::uint32_t begin, std::uint32_t end) {
  const Size size = canvas.size;
  const auto width = static_cast<float>(example.size.width), height = static_cast<float>(example.size.height);
  const auto place = [&](float pixels, std::uint32_t side) {
    return (pixels - side / 2.0F) / static_cast<float>(size.width);
  };
  const bool blurred = look.blur_x != 0 || look.blur_y != 0;
  for (std::uint32_t row = 0; row < size.height; ++row) {
    for (std::uint32_t column = begin; column < end; ++column) {
      const std::size_t i = std::size_t{row} * size.width + column;
      const float u = place(column + 0.5F, size.width), v = place(row + 0.5F, size.height);
      const auto [x, y] = view(u, v);
      const bool inside = y >= 0 && y < height;
      Colour seen{};
      sample<3>(example.rgb.data(), example.size, x + look.blur_x, y + look.blur_y, blurred ? 0.5F : 1,
                seen.data());
      if (blurred)
        sample<3>(example.rgb.data(), example.size, x - look.blur_x, y - look.blur_y, 0.5F, seen.data());
      canvas.labels[i] =
          inside
              ? example.labels[static_cast<std::size_t>(y) * example.size.width + static_cast<std::size_t>(x)]
              : net::abi::kUnknown;

      const float band =
          std::clamp(4 - 2 * std::abs(look.edge_u * u + look.edge_v * v - look.edge_at), 0.0F, 1.0F);
      const float light = look.exposure * (1 + look.slope_u * u + look.slope_v * v) * (1 + look.shade * band);
      const std::uint64_t bits = rooms::random_bits(key, i);
      const auto dither = [&](int byte) { return static_cast<float>(bits >> (8 * byte) & 255) / 128 - 1; };
      for (int channel = 0; channel < 3; ++channel) {
        const Colour& mixing = look.mixing[channel];
        const float level = light * (mixing[0] * seen[0] + mixing[1] * seen[1] + mixing[2] * seen[2]);
        const float tone = look.tones[static_cast<int>(std::clamp(level, 0.0F, 255.0F))];
        canvas.rgb[3 * i + channel] = static_cast<std::uint8_t>(
            std::clamp(tone + look.noise * (dither(3) + dither(channel)), 0.0F, 255.0F));
      }
    }
  }

  if (canvas.hints == nullptr) return;
  for (std::uint32_t row = 0; row < size.height; row += kHintStepPx) {
    for (std::uint32_t column = begin; column < end; column += kHintStepPx) {
      const std::span hint(
          canvas.hints + (row / kHintStepPx * size.width + column) / kHintStepPx * kHintChannels,
          kHintChannels);
      std::ranges::fill(hint, 0);
      const auto [x, y] =
          view(place(column + kHintStepPx / 2.0F, size.width), place(row + kHintStepPx / 2.0F, size.height));
      if (example.hints.empty() || y < 0 || y >= height) continue;
      sample<kHintChannels>(example.hints.data(), example.cells, x / width * example.cells.width,
                            y / height * example.cells.height, 1, hint.data());
      float squared = 1e-12F;
      for (const float value : hint) squared += value * value;
      for (float& value : hint) value /= std::sqrt(squared);
    }
  }
}

}  // namespace

void paint_photo(const Example& example, const Example& other, Subject subject, std::uint64_t key,
                 const Canvas& canvas) {
  Random random(key);
  const std::uint32_t width = canvas.size.width;
  // Side by side, two rooms keep their floors at the bottom.
  const std::uint32_t seam =
      subject == Subject::kScene && random.chance(0.35)
          ? static_cast<std::uint32_t>(random.between(0.3, 0.75) * width) / kHintStepPx * kHintStepPx
          : width;
  const auto paint_part = [&](const Example& source, std::uint32_t begin, std::uint32_t end) {
    const View view = frame(source, subject, canvas.size, random);
    paint(source, view, Look(random), ~key, canvas, begin, end);
  };
  paint_part(example, 0, seam);
  if (seam < width) paint_part(other, seam, width);
}

void paint_clip(const Example& example, const Example& other, Subject subject, std::uint64_t key,
                std::span<const Canvas> frames) {
  Random random(key);
  const Size size = frames.front().size;
  const Example* source = &example;
  View view = frame(*source, subject, size, random);
  Look look(random);
  look.noise = between(random, 1, 8);
  // In widths a frame: at 30 frames a second, from a standstill to a brisk turn.
  const float haste = between(random, 0, 1), speed = 0.035F * haste * haste;
  const float pan = within(random, speed), tilt = within(random, speed / 3),
              approach = 1 - between(random, -0.3, 1) * speed;
  for (const Canvas& canvas : frames) {
    if (random.chance(0.02)) {
      source = &other;
      view = frame(*source, subject, size, random);
    }
    view.x += (pan + within(random, 0.001)) * view.scale_x;
    view.y += (tilt + within(random, 0.001)) * view.scale_y;
    view.scale_x *= approach;
    view.scale_y *= approach;
    look.exposure = 1 + within(random, 0.03);
    look.shake(random, random.chance(0.2) ? 1.5 : 0.3);
    paint(*source, view, look, rooms::random_bits(~key, static_cast<std::uint64_t>(&canvas - frames.data())),
          canvas, 0, size.width);
  }
}

}  // namespace roomcut::train
