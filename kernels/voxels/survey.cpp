#include "kernels/voxels/survey.hpp"

#include <bit>
#include <cmath>

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Well above any scan's spacing and noise, and below the size of furniture.
constexpr double kCellM = 0.16;
// Points within about this of each other are duplicates.
constexpr double kPlaceM = kCellM / 1024;

// A sample this dense misses hardly a cell, and one that is not is put aside for a larger one.
constexpr double kDenseM = 0.045;
constexpr u32 kLeastSample = 120'000;
constexpr u32 kMostStride = 16;
// Nearly every point of a sample has a place of its own, and cores would queue for the lines that hold their
// marks. An eighth of the places tells the spacing within 0.5%.
constexpr u32 kPlaceThinning = 8;

/// The greatest of each coordinate and of its negative, as integers that sort as the doubles do.
struct Box {
  static constexpr u64 kSign = u64{1} << 63;

  Span<u64> ends;

  ROOMCUT_HD static u64 key_of(double value) {
    const auto bits = bits_as<u64>(value);
    return bits >= kSign ? ~bits : bits | kSign;
  }
  ROOMCUT_KERNEL void include(const Points& points, u32 i) const {
    const Vec3d p = points.placed(i);
    if (!points.in_core(p)) return;
    const Array<double, 6> values{p.x, p.y, p.z, -p.x, -p.y, -p.z};
    for (u32 end = 0; end < 6; ++end) ends.atomic_max(end, key_of(values[end]));
  }
  ROOMCUT_KERNEL double operator[](u32 end) const {
    return bits_as<double>(ends[end] >= kSign ? ends[end] ^ kSign : ~ends[end]);
  }
  ROOMCUT_KERNEL Vec3d high() const { return {(*this)[0], (*this)[1], (*this)[2]}; }
  ROOMCUT_KERNEL Vec3d low() const { return {-(*this)[3], -(*this)[4], -(*this)[5]}; }
};

/// A sample finds nearly the whole box, so the pass over all points only has to see that they lie in it.
/// That pass also copies one point of every `stride` to `sample`, unless that is empty.
Box find_box(Arena& arena, const Points& points, u32 stride, Span<Vec3d> sample) {
  constexpr u32 kStride = 128;
  const Box rough{arena.filled<u64>(6, Box::key_of(-1e300))}, box{arena.make<u64>(6)};
  const u32 runs = (points.count + kStride - 1) / kStride;
  Device& device = arena.device();
  device.for_each(runs, [=] ROOMCUT_KERNEL(u32 run) { rough.include(points, run * kStride); });
  device.for_each(6, [=] ROOMCUT_KERNEL(u32 end) { box.ends.set(end, rough.ends[end]); });
  device.for_each_group(runs, [=] ROOMCUT_KERNEL(Group & group, u32 run) {
    const std::size_t first = std::size_t{run} * kStride;
    const u32 count = least(kStride, points.count - run * kStride);
    const Vec3d high = rough.high(), low = rough.low();
    const auto inside = group.scratch();
    i32 total = 0;
    points.with_placed([&](const auto& placed) {
      total = group.sum(count, [&](u32 k) {
        const Vec3d p = placed(first + k);
        inside.set(k, i32{p.x <= high.x} & i32{p.y <= high.y} & i32{p.z <= high.z} & i32{p.x >= low.x} &
                          i32{p.y >= low.y} & i32{p.z >= low.z});
        return inside[k];
      });
    });
    group.for_each(sample.empty() ? 0 : count / stride, [&](u32 k) {
      const u32 number = run * (kStride / stride) + k;
      sample.set(number, points.placed(number * stride + scaled_to(number * 0x9E3779B9U, stride)));
    });
    if (total == static_cast<i32>(count)) return;
    group.for_each(count, [&](u32 k) {
      if (inside[k] == 0) box.include(points, run * kStride + k);
    });
  });
  return box;
}

/// Linear counting: each key marks one hashed bit, and the share of bits left clear tells how many
/// keys there were, within 0.2% of 50,000.
struct Distinct {
  Span<u64> marks;
  u32 thinning;  ///< a power of two; one key in so many is marked, by its hash

  static Distinct make(Arena& arena, u32 most, u32 thinning) {
    return {arena.filled<u64>(least(most / 16 + 4096, kNone / 64)), thinning};
  }

  ROOMCUT_KERNEL void mark(Vec3d at) const {
    const auto cell = Vec3d{floor(at.x), floor(at.y), floor(at.z)}.as<i64>().as<u64>();
    const u32 hash = scrambled(cell.x + (cell.y << 21) + (cell.z << 42));
    if ((hash & (thinning - 1)) != 0) return;
    const u32 bit = scaled_to(hash, marks.count() * 64);
    marks.atomic_or(bit / 64, u64{1} << bit % 64);
  }

  /// -ln(1 - x) by its series, which unlike libm's log is the same on every host. x is at most a half.
  double count(u32 marked_bits) const {
    double power = static_cast<double>(marks.size()) * 64;
    const double marked = marked_bits / power;
    double keys = 0;
    for (int term = 1; term <= 16; ++term) keys += (power *= marked) / term;
    return keys * thinning;
  }
};

struct Tally {
  using Word = u32;
  u32 cell_bits, place_bits;
};

/// `stride` is a power of two.
Survey survey_sample(Device& device, const Points& points, u32 stride) {
  Arena scratch(device);
  const u32 count = points.count / stride;
  const auto sample = scratch.make<Vec3d>(stride > 1 ? count : 0);
  const Box box = find_box(scratch, points, stride, sample);
  const auto extent = scratch.make<Vec3d>(2);
  device.for_each(1, [=] ROOMCUT_KERNEL(u32) {
    // Off the centre by a hair, or the points of a level sheet would lie on the faces of the cells.
    extent.set(0, (box.high() + box.low()) * 0.5 + Vec3d{0.00731, 0.00677, 0.00613});
    extent.set(1, box.high() - box.low());
  });
  const Distinct cells = Distinct::make(scratch, count, 1);
  const Distinct places = Distinct::make(scratch, count, stride > 1 ? kPlaceThinning : 1);
  device.for_each(count, [=] ROOMCUT_KERNEL(u32 i) {
    const Vec3d p = sample.empty() ? points.placed(i) : sample[i];
    if (!points.in_core(p)) return;
    cells.mark((p - extent[0]) * (1 / kCellM));
    places.mark((p - extent[0]) * (1 / kPlaceM));
  });
  const auto tally = scratch.filled<Tally>(1);
  device.sum_by(cells.marks.count(), tally, [=] ROOMCUT_KERNEL(u32 w, Adder<Tally> add) {
    add(0, {count_bits(cells.marks[w]), count_bits(places.marks[w])});
  });

  Survey survey;
  fetch(device, extent.slice(0, 1), &survey.anchor);
  fetch(device, extent.slice(1, 1), &survey.size_m);
  const Tally found = download_last(device, tally);
  if (found.place_bits == 0) return survey;
  survey.area_m2 = cells.count(found.cell_bits) * kCellM * kCellM;
  survey.spacing_m = std::sqrt(survey.area_m2 / places.count(found.place_bits));
  return survey;
}

}  // namespace

Survey survey_points(Device& device, const Points& points) {
  for (u32 stride = std::bit_floor(clamped(points.count / kLeastSample, 1U, kMostStride));;) {
    Survey survey = survey_sample(device, points, stride);
    if (stride == 1 || (survey.spacing_m > 0 && survey.spacing_m <= kDenseM)) {
      survey.spacing_m /= std::sqrt(stride);
      return survey;
    }
    // Less than what would just do, since a sparse sample misses cells and so seems denser than it is.
    const double share = survey.spacing_m > 0 ? kDenseM / survey.spacing_m : 0;
    stride = std::bit_floor(greatest(static_cast<u32>(0.7 * stride * share * share), 1U));
  }
}

}  // namespace roomcut::ROOMCUT_TARGET
