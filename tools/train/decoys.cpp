#include "tools/train/decoys.hpp"

#include <algorithm>
#include <cmath>

#include "tools/rooms/geometry.hpp"
#include "tools/rooms/noise.hpp"

namespace roomcut::train {
namespace {

using rooms::cell_noise;
using rooms::mix;
using rooms::Random;
using rooms::Vector;

Vector grey(double level) { return {level, level, level}; }
Vector any_colour(Random& random) {
  const Vector vivid{random.between(0, 255), random.between(0, 255), random.between(0, 255)};
  return mix(grey(vivid.y), vivid, random.between(0, 1));
}

/// `colour_at` takes a place in the picture's widths from its top left.
template <class Shader>
Example shade(Size size, const Shader& colour_at) {
  Example example{size, {}, std::vector(size.pixels(), net::abi::kOther), {}, {}};
  for (std::uint32_t row = 0; row < size.height; ++row) {
    for (std::uint32_t column = 0; column < size.width; ++column) {
      const Vector rgb = colour_at((column + 0.5) / size.width, (row + 0.5) / size.width);
      for (const double level : {rgb.x, rgb.y, rgb.z})
        example.rgb.push_back(static_cast<std::uint8_t>(std::clamp(level, 0.0, 255.0)));
    }
  }
  return example;
}

Example sky(std::uint64_t key, Size size, Random& random) {
  const Vector zenith = mix({40, 95, 200}, {170, 180, 195}, random.between(0, 1));
  const Vector horizon = random.chance(0.2) ? Vector{250, 180, 120} : mix(zenith, grey(240), 0.6);
  const Vector lit = grey(random.between(200, 255)), shaded = lit * random.between(0.45, 0.95);
  const double cover = random.within(0.8), edge = random.between(0.7, 5), fineness = random.between(2, 7);
  const double flatness = random.between(1, 3), nearing = random.between(0, 1),
               fading = random.between(0.4, 0.62);
  return shade(size, [&](double u, double v) {
    const double distance = fineness / (1 - nearing * std::min(v, 0.8));
    double cloud = cover, weight = 1;
    for (int octave = 0; octave < 5; ++octave, weight *= fading)
      cloud += weight * rooms::smooth_noise(key + octave, (u - 0.5) * distance * (1 << octave),
                                            v * flatness * distance * (1 << octave));
    return mix(mix(zenith, horizon, v), mix(lit, shaded, std::clamp(cloud, 0.0, 1.0)),
               std::clamp(cloud * edge, 0.0, 1.0));
  });
}

Example field(std::uint64_t key, Size size, Random& random) {
  const double light = random.chance(0.2) ? random.between(0, 0.1) : 1;
  const Vector first = any_colour(random) * light;
  const Vector second = random.chance(0.3) ? first : any_colour(random) * light;
  const double across = random.chance(0.5) ? 0 : random.within(1), down = random.within(1.4);
  const double round = random.chance(0.3) ? random.within(3) : 0;
  const double grain = random.chance(0.2) ? random.between(0, 128) * light + 4 : 0;
  const double grains = size.width / random.between(1, 3);
  return shade(size, [&](double u, double v) {
    const double x = u - 0.5, y = v - 0.375;
    const auto noise = [&](int channel) { return cell_noise(key + channel, u * grains, v * grains); };
    return mix(first, second, 0.5 + across * x + down * y + round * (x * x + y * y)) +
           Vector{noise(0), noise(1), noise(2)} * grain;
  });
}

Example page(std::uint64_t key, Size size, Random& random) {
  const Vector paper = random.chance(0.7) ? grey(random.between(200, 255)) : any_colour(random);
  const Vector ink = grey(paper.y > 110 ? random.between(0, 90) : 230);
  const double lines = random.between(10, 55), margin = random.between(0.02, 0.2);
  const double panels = random.between(1.5, 8), panel_share = random.between(-0.5, 0.7);
  return shade(size, [&](double u, double v) {
    const auto panel = [&](int draw) { return (cell_noise(key + draw, u * panels, v * panels) + 1) / 2; };
    if (panel(0) < panel_share) return Vector{panel(1), panel(2), panel(3)} * 255;
    const double line = std::floor(v * lines), end = 1 - margin - std::max(cell_noise(key + 4, line, 0), 0.0);
    const bool in_word = u > margin && u < end && v * lines - line < 0.55 &&
                         cell_noise(key + 5, u * lines * 2.5, line) > -0.65;
    return in_word ? mix(paper, ink, cell_noise(key + 6, u * lines * 8, v * lines * 5) > 0 ? 1 : 0.15)
                   : paper;
  });
}

}  // namespace

Example draw_decoy(std::uint64_t key, Size size) {
  Random random(~key);
  const double pick = random.between(0, 1);
  return (pick < 0.4 ? sky : pick < 0.8 ? field : page)(key, size, random);
}

}  // namespace roomcut::train
