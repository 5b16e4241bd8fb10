#include "tools/rooms/interior.hpp"

#include <algorithm>

#include "tools/rooms/clutter.hpp"
#include "tools/rooms/furniture.hpp"
#include "tools/rooms/layout.hpp"

namespace roomcut::rooms {
namespace {

constexpr double kWingM = 3;  // how deep the side passages are
constexpr double kSlabM = 0.1;

class Builder {
 public:
  explicit Builder(std::uint64_t key) : shop_{{}, Random(key)}, random_(shop_.random) {}

  Scene corridor() {
    build_shell({between(8, 40), between(1.4, 4.2), between(2.3, 3.6)});
    for (int i = random_.integer(-2, 4); i > 0; --i) add_person(anywhere());
    for (int i = random_.integer(-2, 2); i > 0; --i) add_obstacle(anywhere());
    return littered();
  }

  Scene hall() {
    build_shell({between(8, 26), between(6, 16), between(2.7, 6.5)});
    const Vector size = shop_.scene.size_m;
    if (random_.chance(0.6)) add_pillars();
    const auto things = static_cast<int>(size.x * size.y * between(0.01, 0.14));
    for (int i = 0; i < things; ++i) add_obstacle(anywhere());
    for (int i = random_.integer(-3, 10); i > 0; --i) add_person(anywhere());
    return littered();
  }

  Scene room(std::uint64_t key) {
    Scene& scene = shop_.scene = lay_out_room(key, true);
    const Turn back{scene.pose.turn.cos, -scene.pose.turn.sin};
    for (Shape& shape : scene.shapes)
      shape.pose = {back.apply(shape.pose.origin), shape.pose.turn.then(back)};
    scene.pose = {};
    for_each_side([&](const Spot& foot, double length_m) {
      add_trim(foot, length_m);
      add_fitting(foot.at({random_.within(length_m / 2 - 1), 0, 0}), 2);
    });
    add_inlays();
    return littered();
  }

 private:
  double between(double low, double high) { return random_.between(low, high); }

  /// The scene, with papers, keyboards and books on its tables.
  Scene littered() {
    for (std::size_t i = shop_.scene.shapes.size(); i-- > 0;) {
      const Shape top = shop_.scene.shapes[i];
      for (int left = is_table_top(top) ? random_.integer(0, 6) : 0; left > 0; --left) {
        const Vector place{random_.within(top.half_m.x - 0.2), random_.within(top.half_m.y - 0.2),
                           top.half_m.z};
        const Vector size{between(0.08, 0.42), between(0.08, 0.22),
                          left * (random_.chance(0.5) ? 3e-4 : 0.01)};
        const Paint paint = random_.chance(0.5) ? Paint{{240, 240, 236}} : shop_.dyed(Texture::kPrint);
        Piece(shop_, "paper", Spot{top.pose, {}}.at(place, between(0, 1))).box({}, size, paint);
      }
    }
    return std::move(shop_.scene);
  }

  Spot anywhere() {
    const Vector size = shop_.scene.size_m;
    const Vector place{random_.within(size.x / 2 - 0.3), random_.within(size.y / 2 - 0.3), 0};
    return Spot{}.at(place, random_.chance(0.6) ? random_.integer(0, 3) / 4.0 : between(0, 1));
  }

  /// The foot is in the middle of the side, facing in.
  template <class Visit>
  void for_each_side(const Visit& visit) {
    const Vector size = shop_.scene.size_m;
    for (int i = 0; i < 4; ++i)
      visit(Spot{}.at({}, i / 4.0).at({0, -(i % 2 == 0 ? size.y : size.x) / 2, 0}),
            i % 2 == 0 ? size.x : size.y);
  }

  void build_shell(Vector size) {
    shop_.scene.size_m = size;
    const Vector slab{size.x + 2 * kWingM, size.y + 2 * kWingM, kSlabM};
    Piece(shop_, "floor", {}, kFloor).box({0, 0, -kSlabM}, slab, {});
    Piece(shop_, "ceiling", {}, kCeiling).box({0, 0, size.z}, slab, {});
    for_each_side([&](const Spot& foot, double length_m) {
      const Paint paint = random_.chance(0.3) ? shop_.dyed() : Paint{};
      Piece(shop_, "wall", foot, kWall).box({0, -kWingM, 0}, {length_m + 2 * kWingM, kSlabM, size.z}, paint);
      for (double x = -length_m / 2; x < length_m / 2;) {
        const double bay_m = between(1.3, 4.5);
        add_bay(foot.at({x + bay_m / 2, 0, 0}), bay_m, paint);
        x += bay_m;
      }
    });
    add_inlays();
    if (random_.chance(0.25)) {
      const Vector beam = random_.chance(0.6) ? Vector{0.3, size.y, 0.25} : Vector{size.x, 0.4, 0.25};
      on_grid(between(2, 5), [&](const Spot& spot) {
        Piece(shop_, "beam", spot).box({0, 0.5, size.z - beam.z}, beam, trim_);
      });
    }
    const Vector lamp{between(0.2, 1.3), between(0.15, 0.6), 0.04};
    const double spacing_m = between(2, 4.5) * std::max(1.0, size.z / 3);
    on_grid(spacing_m,
            [&](const Spot& spot) { add_ceiling_light(shop_, spot.at({0, 0, size.z - lamp.z}), lamp); });
  }

  template <class Visit>
  void on_grid(double spacing_m, const Visit& visit) {
    const Vector size = shop_.scene.size_m;
    const int columns = std::max(1, static_cast<int>(size.x / spacing_m));
    const int rows = std::max(1, static_cast<int>(size.y / spacing_m));
    for (int i = 0; i < columns * rows; ++i) {
      const int column = i % columns, row = i / columns;
      visit(Spot{}.at({((column + 0.5) / columns - 0.5) * size.x, ((row + 0.5) / rows - 0.5) * size.y, 0}));
    }
  }

  /// A stretch of wall, an alcove, or the mouth of a side passage.
  void add_bay(const Spot& line, double length_m, const Paint& paint) {
    if (random_.chance(0.1)) return;
    const double height_m = shop_.scene.size_m.z;
    const Spot foot = line.at({0, random_.chance(0.25) ? -between(0.1, 0.9) : 0, 0});
    const Piece wall(shop_, "wall", foot, kWall);
    wall.box({0, -kWingM / 2, 0}, {length_m, kWingM, height_m}, paint);
    if (random_.chance(0.12)) wall.box({length_m / 2, 0, 0}, {0.4, 0.35, height_m}, paint);
    add_trim(foot, length_m);
    add_fitting(foot, length_m);
  }

  void add_trim(const Spot& foot, double length_m) {
    const auto band = [&](const Piece& piece, double bottom_m, double height_m, double proud_m,
                          const Paint& paint) {
      piece.box({0, -kWingM / 2, bottom_m}, {length_m + 2 * proud_m, kWingM + 2 * proud_m, height_m}, paint);
    };
    if (skirting_m_ > 0) band(Piece(shop_, "skirting", foot), 0, skirting_m_, 0.012, trim_);
    if (dado_m_ > 0) band(Piece(shop_, "dado", foot, kWall), 0, dado_m_, 0.004, {});
    if (railed_) band(Piece(shop_, "rail", foot), 0.85, 0.08, 0.05, trim_);
  }

  void add_fitting(const Spot& foot, double length_m) {
    const double pick = between(0, 1), width_m = length_m * between(0.4, 0.9);
    if (random_.chance(lockers_)) {
      add_row("locker", foot.at({0, 0.15, 0}), length_m * 0.9, {0.3, 0.3, 1.85}, 0.01, door_);
    } else if (pick < 0.36) {
      const double door_m = length_m > 2 && random_.chance(0.3) ? 1.7 : 0.9;
      const Piece door(shop_, "door", foot);
      door.box({}, {door_m + 0.16, 0.11, 2.13}, trim_);
      door.box({0, 0, 0.01}, {door_m, 0.12, 2.04}, door_);
      door.box({door_m / 2 - 0.12, 0.08, 1}, {0.13, 0.05, 0.03}, shop_.neutral());
      if (random_.chance(0.3)) Piece(shop_, "window", foot).box({0, 0, 1.1}, {door_m / 2, 0.13, 0.75}, {});
    } else if (pick < 0.36 + glazing_) {
      const double sill_m = random_.chance(0.4) ? 0.08 : 0.95;
      Piece(shop_, "window", foot)
          .box({0, 0, sill_m}, {length_m * 0.9, 0.11, shop_.scene.size_m.z * 0.9 - sill_m}, {});
    } else if (pick < 0.7) {
      add_poster(shop_, foot.at({0, 0.01, 1.1}), {std::min(width_m, 1.8), 0.03, between(0.4, 1)});
    } else if (pick < 0.76) {
      add_cabinet(shop_, foot.at({0, 0.2, 0}), {width_m, 0.4, between(0.7, 2)});
    } else if (pick < 0.81) {
      add_bench(foot.at({0, 0.25, 0}), width_m);
    } else if (pick < 0.85) {
      add_shelves(shop_, foot.at({0, 0.18, 0}), {std::min(width_m, 1.4), 0.35, between(1.2, 2.1)});
    } else if (pick < 0.89) {
      add_bin(shop_, foot.at({0, 0.2, 0}), {0.35, 0.35, between(0.4, 0.9)});
    } else if (pick < 0.93) {
      add_row("radiator", foot.at({0, 0.08, 0.15}), width_m / 2, {0.06, 0.1, 0.6}, 0.025, trim_);
    } else if (pick < 0.96) {
      add_counter(foot.at({0, 0.3, 0}), width_m);
    }
  }

  /// As many boxes side by side as fit the length.
  void add_row(std::string_view kind, const Spot& spot, double length_m, Vector size, double gap_m,
               const Paint& paint) {
    const Piece row(shop_, kind, spot);
    for (int i = static_cast<int>(length_m / (size.x + gap_m)); i > 0; --i)
      row.box({(i - 0.5) * (size.x + gap_m) - length_m / 2, 0, 0}, size, paint);
  }

  void add_counter(const Spot& spot, double length_m) {
    add_row("counter", spot, length_m, {length_m / 3.1, 0.48, 0.86}, 0.01, door_);
    const Piece top(shop_, "worktop", spot);
    top.box({0, 0, 0.86}, {length_m, 0.64, 0.04}, {});
    for (int i = random_.integer(1, 5); i > 0; --i)
      add_trinket(shop_, top.at({random_.within(length_m / 2 - kTrinketReachM), random_.within(0.2), 0.9}));
  }

  /// Runners, borders, painted lines and mats, all of which are floor.
  void add_inlays() {
    const Vector size = shop_.scene.size_m;
    const Paint paint = shop_.dyed();
    double top_m = 0;
    const auto lay = [&](const Spot& spot, double x_m, double y_m) {
      Piece(shop_, "inlay", spot, kFloor).box({}, {x_m, y_m, top_m += 1e-4}, paint);
    };
    if (random_.chance(0.2)) lay({}, size.x, size.y * between(0.4, 0.85));
    if (random_.chance(0.15)) {
      const double off_m = size.y * between(0.1, 0.45), width_m = between(0.05, 0.3);
      for (const double side : kBothSides) lay(Spot{}.at({0, side * off_m, 0}), size.x, width_m);
    }
    if (random_.chance(0.12)) {
      const double width_m = between(0.1, 1.2);
      on_grid(between(2, 5), [&](const Spot& spot) { lay(spot, width_m, size.y); });
    }
    for (int i = random_.integer(-3, 3); i > 0; --i) {
      const Vector mat{between(0.8, 3), between(0.6, 2)};
      lay(anywhere(), mat.x, mat.y);
    }
  }

  void add_pillars() {
    const double side_m = between(0.3, 0.8), height_m = shop_.scene.size_m.z;
    const bool round = random_.chance(0.5);
    on_grid(between(3.5, 6), [&](const Spot& spot) {
      const Piece pillar(shop_, "pillar", spot, kWall);
      round ? pillar.cylinder({}, side_m, height_m, {}) : pillar.box({}, {side_m, side_m, height_m}, {});
    });
  }

  void add_bench(const Spot& spot, double length_m) {
    const Piece bench(shop_, "bench", spot);
    bench.box({0, 0, 0.4}, {length_m, 0.42, 0.06}, door_);
    for (const double side : kBothSides) bench.box({side * length_m * 0.42, 0, 0}, {0.05, 0.36, 0.4}, trim_);
  }

  void add_person(const Spot& spot) {
    const Piece person(shop_, "person", spot);
    const Paint trousers = shop_.dark(), coat = shop_.dyed(Texture::kFabric);
    const double stride_m = random_.within(0.2);
    for (const double side : kBothSides) {
      person.box({side * 0.1, side * stride_m + 0.05, 0}, {0.1, 0.27, 0.08}, shop_.dark());
      person.cylinder({side * 0.1, side * stride_m, 0.05}, 0.13, 0.45, trousers);
      person.cylinder({side * 0.09, side * stride_m / 2, 0.45}, 0.18, 0.45, trousers);
      person.cylinder({side * 0.23, -side * stride_m / 2, 0.8}, 0.1, 0.62, coat);
    }
    person.cylinder({0, 0, 0.85}, 0.38, 0.62, coat);
    person.sphere({0, 0, 1.48}, 0.22, shop_.wood());
  }

  void add_obstacle(const Spot& spot) {
    switch (random_.integer(0, 10)) {
      case 0:
        return add_meeting_table(shop_, spot, {between(1.3, 2.4), 0.9 + 2 * kChairRowM, 0.75});
      case 1:
        return add_sofa(shop_, spot, {between(1.5, 2.1), 0.85, 0.85});
      case 2:
        return add_round_table(shop_, spot, {0.85, 0.85, between(0.45, 0.75)});
      case 3:
        return add_bench(spot, between(1, 2.5));
      case 4:
        return add_carton(shop_, spot, {between(0.2, 0.7), between(0.2, 0.5), between(0.12, 0.6)});
      case 5:
        return add_cabinet(shop_, spot, {between(0.8, 3), between(0.5, 0.9), between(0.7, 1.2)});
      case 6:
        return add_workplace(shop_, spot, {1.5, 0.75 + kChairRowM, 0.74});
      case 7:
        return add_bin(shop_, spot, {0.35, 0.35, between(0.35, 0.9)});
      case 8:
        return add_counter(spot, between(1.2, 3));
      case 9:
        Piece(shop_, "rail", spot).box({0, 0, 0.95}, {2.4, 0.05, 0.05}, trim_);
        return add_row("rail", spot, 2.4, {0.03, 0.03, 0.95}, between(0.1, 0.7), trim_);
      default:
        break;
    }
    const Piece plant(shop_, "plant", spot);
    plant.cylinder({}, 0.4, 0.45, shop_.neutral());
    for (int i = 0; i < 12; ++i) {
      const Vector place{random_.within(0.25), random_.within(0.25), between(0.4, 1.3)};
      plant.sphere(place, between(0.1, 0.35), {{50, 96, 44}, Texture::kFabric});
    }
  }

  Workshop shop_;
  Random& random_;
  // The building's style.
  Paint trim_ = random_.chance(0.5) ? shop_.dark() : shop_.neutral();
  Paint door_ = random_.chance(0.6) ? shop_.wood() : shop_.dyed();
  double skirting_m_ = random_.chance(0.7) ? between(0.05, 0.18) : 0;
  double dado_m_ = random_.chance(0.25) ? between(0.7, 1.4) : 0;
  bool railed_ = random_.chance(0.15);
  double lockers_ = random_.chance(0.12) ? between(0.3, 0.8) : 0;
  double glazing_ = between(0, 0.25);
};

}  // namespace

bool is_table_top(const Shape& shape) {
  const double top_m = shape.pose.origin.z + shape.half_m.z;
  return top_m > 0.5 && top_m < 1.1 && shape.form != Form::kSphere && shape.half_m.x > 0.35 &&
         shape.half_m.y > 0.25 && shape.half_m.y < 1.2;
}

Scene lay_out_interior(std::uint64_t key) {
  Builder builder(random_bits(key, 0));
  const double pick = to_uniform(random_bits(key, 1));
  return pick < 0.5 ? builder.corridor() : pick < 0.82 ? builder.hall() : builder.room(random_bits(key, 2));
}

}  // namespace roomcut::rooms
