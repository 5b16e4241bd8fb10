#include "tools/rooms/render.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "host/cpu/thread_pool.hpp"
#include "tools/rooms/layout.hpp"
#include "tools/rooms/random.hpp"
#include "tools/rooms/shading.hpp"
#include "tools/rooms/stretch.hpp"

namespace roomcut::rooms {
namespace {

constexpr double kFarM = 60;  // past any room, and within 16 bits of millimetres

// A Kinect v1.
constexpr double kDisparityStep = 0.0030711;  // in 1 / z
// In 1 / z, before smoothing takes a third and the steps add theirs.
constexpr double kDisparityNoise = 0.0014;
constexpr double kBlotchPx = 4;  // its matching window makes neighbours err alike
constexpr double kJitterPx = 0.6;
constexpr double kBaselineM = 0.075;
constexpr double kLeastIncidenceCos = 0.1;
constexpr double kNearestM = 0.4, kFarthestM = 8;

struct Axes {
  Vector right, down, forward;

  explicit Axes(const Viewpoint& viewpoint) {
    const Turn heading = Turn::of(viewpoint.heading_deg / 360);
    const Turn pitch = Turn::of(viewpoint.pitch_deg / 360);
    const Turn roll = Turn::of(viewpoint.roll_deg / 360);
    const Vector level_right = heading.apply({0, -1, 0});
    const Vector level_down = heading.apply({pitch.sin, 0, -pitch.cos});
    right = level_right * roll.cos + level_down * roll.sin;
    down = level_down * roll.cos - level_right * roll.sin;
    forward = heading.apply({pitch.cos, 0, pitch.sin});
  }
};

/// A shape, and the pixels outside which it cannot show.
struct Outline {
  const Shape* shape;
  double left, right, top, bottom;
};

struct Hit {
  const Shape* shape = nullptr;
  double z = kFarM;
};

class Renderer {
 public:
  Renderer(const Scene& scene, const Viewpoint& viewpoint, const ShotSpec& spec)
      : scene_(scene), spec_(spec), lens_(spec.lens), eye_(viewpoint.eye), axes_(viewpoint) {
    for (const Shape& shape : scene.shapes) add_outline(shape);
  }

  void render_row(std::uint32_t row, Shot& shot) const {
    const std::size_t start = std::size_t{row} * lens_.width;
    const std::vector<Hit> seen = cast_row(row, false);
    for (std::uint32_t column = 0; column < lens_.width; ++column) {
      const Shape* const shape = seen[column].shape;
      if (shape == nullptr) continue;
      const std::size_t i = start + column;
      const Vector position = eye_ + ray(column, row) * seen[column].z;
      std::ranges::copy(
          photograph(scene_, *shape, {position, normal_at(*shape, position)}, random_bits(key(0), i)),
          &shot.rgb[3 * i]);
      shot.truth.part[i] = shape->label;
      shot.truth.object[i] = scene_.objects[shape->object].label;
      shot.truth.structure[i] = scene_.objects[shape->object].structure;
      if (!spec_.noisy) shot.depth_mm[i] = millimetres(seen[column].z);
    }
    if (spec_.noisy) measure_row(row, &shot.depth_mm[start]);
  }

 private:
  static std::uint16_t millimetres(double z) {
    return static_cast<std::uint16_t>(std::floor(z * 1000 + 0.5));
  }
  std::uint64_t key(unsigned purpose) const { return random_bits(spec_.noise_seed, purpose); }

  /// Its forward component is 1.
  Vector ray(double column, double row) const {
    return axes_.forward + axes_.right * ((column - lens_.cx) / lens_.fx) +
           axes_.down * ((row - lens_.cy) / lens_.fy);
  }

  void add_outline(const Shape& shape) {
    constexpr double kEndless = std::numeric_limits<double>::infinity();
    constexpr double kMarginPx = 4 * kJitterPx;
    const Vector half =
        shape.form == Form::kBox ? shape.half_m : Vector{shape.half_m.x, shape.half_m.x, shape.half_m.z};
    Outline outline{&shape, kEndless, -kEndless, kEndless, -kEndless};
    int behind = 0;
    for (int corner = 0; corner < 8; ++corner) {
      const auto side = [&](int bit) { return (corner & bit) != 0 ? 1 : -1; };
      const Vector to =
          shape.pose.to_outer(Vector{half.x * side(1), half.y * side(2), half.z * side(4)}) - eye_;
      const double z = dot(to, axes_.forward);
      if (z <= 0) {
        ++behind;
        continue;
      }
      const double column = lens_.cx + lens_.fx * dot(to, axes_.right) / z;
      const double row = lens_.cy + lens_.fy * dot(to, axes_.down) / z;
      outline = {&shape, std::min(outline.left, column - kMarginPx),
                 std::max(outline.right, column + kMarginPx), std::min(outline.top, row),
                 std::max(outline.bottom, row)};
    }
    if (behind == 0) {
      outlines_.push_back(outline);
    } else if (behind < 8) {
      outlines_.push_back({&shape, -kEndless, kEndless, -kEndless, kEndless});
    }
  }

  /// A smooth field with a deviation of about 2/3.
  double blotches(unsigned purpose, std::uint32_t column, std::uint32_t row) const {
    const double u = column / kBlotchPx;
    const double v = row / kBlotchPx;
    const auto at = [&](unsigned right, unsigned down) {
      const auto knot =
          (static_cast<std::uint64_t>(v) + down) * kMaxImageSide + static_cast<std::uint64_t>(u) + right;
      return to_bell(random_bits(key(purpose), knot));
    };
    const double s = u - std::floor(u);
    const double t = v - std::floor(v);
    return (at(0, 0) * (1 - s) + at(1, 0) * s) * (1 - t) + (at(0, 1) * (1 - s) + at(1, 1) * s) * t;
  }

  std::vector<Hit> cast_row(std::uint32_t row, bool jittered) const {
    std::vector<Vector> rays(lens_.width);
    for (std::uint32_t column = 0; column < lens_.width; ++column)
      rays[column] = ray(column + (jittered ? kJitterPx * blotches(1, column, row) : 0), row) * kFarM;
    std::vector<Hit> hits(lens_.width);
    for (const Outline& outline : outlines_) {
      if (row < outline.top || row > outline.bottom) continue;
      const Shape& shape = *outline.shape;
      const Vector from = shape.pose.to_local(eye_);
      const auto within = [&](double column) {
        return static_cast<std::uint32_t>(std::clamp<double>(column, 0, lens_.width));
      };
      for (std::uint32_t column = within(outline.left); column < within(outline.right + 1); ++column) {
        const Stretch inside = stretch_inside(shape, from, shape.pose.turn.undo(rays[column]), 0);
        if (!inside.empty() && inside.enter() * kFarM < hits[column].z)
          hits[column] = {&shape, inside.enter() * kFarM};
      }
    }
    return hits;
  }

  /// The projector is to the camera's right, so it lights a point only if all that lies to the right of it
  /// in the camera's image does so in its own too.
  void measure_row(std::uint32_t row, std::uint16_t* depth_mm) const {
    const std::vector<Hit> hits = cast_row(row, true);
    double leftmost = std::numeric_limits<double>::infinity();
    for (std::uint32_t column = lens_.width; column-- > 0;) {
      const Hit& hit = hits[column];
      if (hit.shape == nullptr) continue;
      const double projected = column - lens_.fx * kBaselineM / hit.z;
      const bool lit = projected < leftmost + 1;
      leftmost = std::min(leftmost, projected);
      const Vector beam = ray(column, row);
      const double incidence = -dot(beam, normal_at(*hit.shape, eye_ + beam * hit.z)) / length(beam);
      if (!lit || std::abs(incidence) < kLeastIncidenceCos || hit.z < kNearestM || hit.z > kFarthestM)
        continue;
      const double inverse = 1 / hit.z + kDisparityNoise * blotches(2, column, row);
      depth_mm[column] = millimetres(1 / (std::floor(inverse / kDisparityStep + 0.5) * kDisparityStep));
    }
  }

  const Scene& scene_;
  const ShotSpec& spec_;
  const Intrinsics& lens_;
  Vector eye_;
  Axes axes_;
  std::vector<Outline> outlines_;
};

/// The heading, to the degree, that is nearest to `direction`. A search needs no libm.
double heading_of(Vector direction) {
  std::pair best{-std::numeric_limits<double>::infinity(), 0};
  for (int degrees = 0; degrees < 360; ++degrees)
    best = std::max(best, {dot(Turn::of(degrees / 360.0).apply({1, 0, 0}), direction), degrees});
  return best.second;
}

}  // namespace

Scene make_scene(std::uint64_t seed, bool furnished) {
  Scene scene = lay_out_room(random_bits(seed, 0), furnished);
  std::int32_t label = 0;
  for (Shape& shape : scene.shapes) shape.label = ++label;
  label = 0;
  for (Object& object : scene.objects) object.label = ++label;
  return scene;
}

RigidTransform Viewpoint::pose() const {
  const auto [right, down, forward] = Axes(*this);
  return {{right.x, down.x, forward.x, right.y, down.y, forward.y, right.z, down.z, forward.z},
          {eye.x, eye.y, eye.z}};
}

// The product of turns about z, x and z again, which take the scene's axes to the camera's.
std::array<double, 4> Viewpoint::quaternion() const {
  const Turn tilt = Turn::of((pitch_deg - 90) / 720);
  const Turn sum = Turn::of((heading_deg - 90 + roll_deg) / 720);
  const Turn difference = Turn::of((heading_deg - 90 - roll_deg) / 720);
  return {tilt.sin * difference.cos, tilt.sin * difference.sin, tilt.cos * sum.sin, tilt.cos * sum.cos};
}

Viewpoint wander(const Scene& scene, unsigned station, double height_m, double time_s) {
  constexpr double kOrbitM = 0.15;  // a station is 0.2 m from any furniture
  const auto swing = [&](double period_s) { return Turn::of(time_s / period_s).sin; };
  const Vector centre = scene.stations[station % scene.stations.size()];
  const Vector orbit = Turn::of(time_s / 5).apply({kOrbitM, 0, 0});
  return {.eye = {centre.x + orbit.x, centre.y + orbit.y, height_m},
          .heading_deg = heading_of(scene.pose.origin - centre) + 38 * swing(12),
          .pitch_deg = -12 * height_m + 3 * swing(3.1),
          .roll_deg = 2 * swing(4.3)};
}

ShotSpec ShotSpec::sized(std::uint32_t width, std::uint32_t height) {
  const Intrinsics usual = ShotSpec().lens;
  const double focal = usual.fx * width / usual.width;
  return {.lens = {width, height, focal, focal, (width - 1.0) / 2, (height - 1.0) / 2}};
}

Shot render(const Scene& scene, const Viewpoint& viewpoint, const ShotSpec& spec) {
  Shot shot;
  shot.camera.depth = spec.lens;
  shot.camera.depth.distortion = {};
  shot.camera.validate();
  const std::size_t pixels = std::size_t{spec.lens.width} * spec.lens.height;
  shot.depth_mm.resize(pixels);
  shot.rgb.resize(3 * pixels);
  shot.truth.part.assign(pixels, 0);
  shot.truth.object.assign(pixels, 0);
  shot.truth.structure.assign(pixels, kOther);
  const Renderer renderer(scene, viewpoint, spec);
  ThreadPool(spec.threads).run(spec.lens.height, [&](std::size_t row) {
    renderer.render_row(static_cast<std::uint32_t>(row), shot);
  });
  return shot;
}

}  // namespace roomcut::rooms
