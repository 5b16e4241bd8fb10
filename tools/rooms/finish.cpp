#include "tools/rooms/finish.hpp"

#include <algorithm>
#include <bit>

#include "tools/rooms/noise.hpp"

namespace roomcut::rooms {
namespace {

class Decorator {
 public:
  explicit Decorator(std::uint64_t key) : random_(key) { finish_.key = key; }

  Finish floor() {
    const double pick = between(0, 1);
    tint(muted(35, 225));
    if (pick < 0.38) {
      tiles(between(0.15, 0.9));
    } else if (pick < 0.53) {
      tint(mix({84, 48, 28}, {222, 186, 134}, between(0, 1)));
      boards();
    } else if (pick < 0.78) {
      return carpet();
    } else {
      stone();
    }
    if (random_.chance(0.75)) polish(random_.chance(0.3) ? between(1.3, 3.5) : between(0.25, 1.3));
    if (random_.chance(0.5)) finish_.ripple = between(0, 0.03);
    return finish_;
  }

  Finish wall() {
    const double pick = between(0, 1);
    tint(random_.chance(0.65) ? muted(185, 245) : muted(70, 220));
    if (pick < 0.1) {
      if (random_.chance(0.5)) tint(mix({130, 62, 46}, {196, 150, 110}, between(0, 1)));
      tiles(between(0.2, 0.45));
      finish_.slab_v_m = finish_.slab_u_m * between(0.3, 0.5);
      finish_.stagger = 0.5;
      finish_.turn = {};
    } else if (pick < 0.2) {
      tiles(between(0.12, 1.2));
      finish_.turn = {};
    } else if (pick < 0.28) {
      tint(mix({100, 60, 36}, {214, 176, 124}, between(0, 1)));
      boards();
    } else if (pick < 0.36) {
      stone();
    } else {
      mottle(between(0, 0.05), between(0.3, 1.5));
    }
    if (random_.chance(0.2)) polish(between(0.1, 0.6));
    return finish_;
  }

  Finish ceiling() {
    if (random_.chance(0.2)) return wall();
    tint(muted(190, 245));
    if (random_.chance(0.6)) slabs(0.6, random_.chance(0.5) ? 0.6 : 1.2, 0.025);
    return finish_;
  }

  Finish thing(const Paint& paint) {
    tint(random_.chance(0.3) ? muted(25, 240) : paint.rgb);
    if (paint.texture == Texture::kFabric) return carpet();
    if (paint.texture == Texture::kWood) {
      grain();
    } else if (paint.texture == Texture::kPrint) {
      slabs(between(0.04, 0.3), between(0.04, 0.3), 0.01);
      finish_.accent_share = finish_.slab_spread = 0.4;
      mottle(0.4, 0.1);
    } else {
      mottle(between(0, 0.08), between(0.05, 0.5));
    }
    if (random_.chance(0.35)) polish(between(0.2, 1));
    return finish_;
  }

  Finish worktop() {
    tint(muted(25, 240));
    stone();
    if (random_.chance(0.7)) polish(between(0.2, 1.5));
    return finish_;
  }

  Finish window() {
    tint(mix({205, 225, 255}, {255, 250, 235}, between(0, 1)));
    slabs(between(0.4, 1.3), between(0.5, 2), 0.06);
    finish_.joint_rgb = muted(10, 70);
    mottle(between(0, 0.5), between(0.2, 0.8));
    finish_.glow = random_.chance(0.8) ? between(1, 7) : 0.05;
    return finish_;
  }

  Finish lamp() {
    tint({255, 252, 240});
    finish_.glow = between(3, 14);
    return finish_;
  }

 private:
  double between(double low, double high) { return random_.between(low, high); }

  /// Mostly greys and beiges, and now and then a strong colour.
  Vector muted(double darkest, double lightest) {
    const double level = between(darkest, lightest), warmth = between(-0.05, 0.17);
    const double strength = random_.chance(0.25) ? 0.38 : 0.03;
    const Vector hue{random_.within(strength), random_.within(strength * 0.6), random_.within(strength)};
    return Vector{1 + warmth * 0.4 + hue.x, 1 + hue.y, 1 - warmth + hue.z} * (level * (1 - strength / 2));
  }

  void tint(Vector rgb) {
    finish_.rgb = rgb;
    const double likeness = between(0, 0.7);
    finish_.accent_rgb = mix(muted(20, 235), rgb, likeness);
    finish_.joint_rgb = rgb * (random_.chance(0.75) ? between(0.4, 0.85) : 1.25);
  }
  void slabs(double u_m, double v_m, double joint_m) {
    finish_.slab_u_m = u_m;
    finish_.slab_v_m = v_m;
    finish_.joint_m = joint_m;
  }
  void mottle(double strength, double size_m) {
    finish_.mottle = strength;
    finish_.mottle_u_m = finish_.mottle_v_m = size_m;
  }
  void polish(double gloss) {
    finish_.gloss = gloss;
    finish_.roughness = between(0.005, 0.12);
  }
  void grain() {
    mottle(between(0.05, 0.2), between(0.015, 0.05));
    finish_.mottle_u_m = between(0.3, 1);
  }
  void stone() {
    const double strength = between(0.01, 0.16);
    mottle(strength, between(0.08, 0.9));
    finish_.speckle = between(0, 0.15);
    finish_.speckle_m = between(0.005, 0.03);
  }
  void tiles(double side_m) {
    stone();
    const bool oblong = random_.chance(0.2);
    slabs(side_m, oblong ? side_m / 2 : side_m, between(0.002, 0.016));
    finish_.stagger = oblong ? 0.5 : 0;
    finish_.slab_spread = between(0, 0.08);
    finish_.chequered = random_.chance(0.15);
    if (random_.chance(0.25)) finish_.accent_share = between(0.04, 0.4);
    if (random_.chance(0.12)) finish_.motif = between(0.1, 0.5);
    if (random_.chance(0.2)) finish_.turn = Turn::of(0.125);
  }
  void boards() {
    grain();
    const double length_m = between(0.5, 2.5);
    slabs(length_m, between(0.06, 0.22), 0.003);
    finish_.stagger = 0.37;
    finish_.slab_spread = between(0.02, 0.16);
    if (random_.chance(0.4)) finish_.turn = Turn::of(0.25);
  }
  Finish carpet() {
    if (random_.chance(0.35)) {
      tiles(between(0.08, 0.7));
      finish_.joint_m = 0;
      if (random_.chance(0.4)) finish_.motif = between(0.2, 0.5);
    }
    const double strength = between(0.02, 0.22);
    mottle(strength, between(0.03, 0.4));
    finish_.speckle = between(0.05, 0.3);
    return finish_;
  }

  Random random_;
  Finish finish_;
};

}  // namespace

Vector Finish::colour_at(const Shape& shape, const SurfacePoint& point, double blur_m) const {
  const Vector p = shape.pose.turn.undo(point.position), n = shape.pose.turn.undo(point.normal);
  const Vector flat =
      turn.apply(std::abs(n.z) > 0.7 ? p : Vector{std::abs(n.x) > std::abs(n.y) ? p.y : p.x, p.z});
  const auto sharpness = [&](double size_m) { return std::min(1.0, size_m / blur_m); };

  const double v = flat.y / slab_v_m + 0.5, row = std::floor(v);
  const double u = flat.x / slab_u_m + 0.5 + row * stagger, column = std::floor(u);
  const double off_u = std::abs(u - column - 0.5), off_v = std::abs(v - row - 0.5);
  const bool accented = (chequered && std::fmod(row + column, 2) != 0) || off_u + off_v < motif ||
                        (accent_share > 0 && cell_noise(key + 1, column, row) < 2 * accent_share - 1);
  const double slab_sharpness = sharpness(slab_v_m / 2);
  const double mean_accent = std::max({chequered ? 0.5 : 0, accent_share, 2 * motif * motif});
  Vector colour = mix(rgb, accent_rgb, mean_accent + ((accented ? 1 : 0) - mean_accent) * slab_sharpness);

  const std::uint64_t slab = key + static_cast<std::uint64_t>(static_cast<std::int64_t>(row * 977 + column));
  double shade = 1 + slab_spread * slab_sharpness * cell_noise(key + 2, column, row);
  for (const double fineness : {1.0, 3.1}) {
    if (mottle > 0)
      shade += mottle * sharpness(mottle_v_m / fineness) * (fineness > 1 ? 0.6 : 1) *
               smooth_noise(slab, flat.x * fineness / mottle_u_m, flat.y * fineness / mottle_v_m);
  }
  if (speckle > 0)
    shade +=
        speckle * sharpness(speckle_m) * 1.3 * smooth_noise(key + 3, flat.x / speckle_m, flat.y / speckle_m);
  colour = colour * shade;

  const double to_joint_m = std::min((0.5 - off_u) * slab_u_m, (0.5 - off_v) * slab_v_m);
  const double cover = std::clamp((joint_m / 2 - to_joint_m) / blur_m + 0.5, 0.0, sharpness(joint_m));
  return mix(colour, joint_rgb, cover);
}

Finish choose_finish(const Object& object, const Paint& paint, std::uint64_t key) {
  for (const char letter : object.kind) key = random_bits(key, static_cast<std::uint64_t>(letter));
  Decorator decorator(random_bits(key, std::bit_cast<std::uint64_t>(paint.rgb.x)));
  if (object.structure == kFloor) return decorator.floor();
  if (object.structure == kWall) return decorator.wall();
  if (object.structure == kCeiling) return decorator.ceiling();
  if (object.kind == "worktop") return decorator.worktop();
  if (object.kind == "window") return decorator.window();
  return object.kind.ends_with("light") ? decorator.lamp() : decorator.thing(paint);
}

}  // namespace roomcut::rooms
