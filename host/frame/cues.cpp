#include "host/frame/cues.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>

namespace roomcut {
namespace {

// A sheet that covers this much of the floor, this high, ends a storey even if more lies beyond it.
constexpr float kSlabCover = 0.4F;
constexpr float kSoffitCover = 0.65F;
constexpr float kSlabM = 0.6F;
constexpr float kUsualFloorCover = 0.8F;
// A sheet that is wider still is the ground around a house, upside down.
constexpr float kWidestCover = 1.5F;
constexpr float kLowestCeilingM = 1.7F;
// A table has this share of its room's height at most. Ceilings in metres are at its height if read as feet.
constexpr float kTableShare = 0.65F;

/// A sheet's own surfels, and the creases along it, reach two steps from it.
class StoreyReader {
 public:
  StoreyReader(const StepProfile& profile, std::size_t sheet, float step_m, bool lowest)
      : profile_(profile),
        floor_(profile.sheets[sheet]),
        step_m_(step_m),
        lowest_(lowest),
        summit_(quantile(profile.all, floor_.step, kProfileSteps - 1, 0.99F)),
        raised_(find_raised_floors(sheet)),
        ceiling_(find_ceiling(sheet)),
        top_(ceiling_ != nullptr ? ceiling_->step : summit_),
        surfels_(sum(profile.all, lowest ? 0 : floor_.step - 2, top_ + 2)),
        content_(sum(profile.content, floor_.step, top_)) {}

  float surfels() const { return surfels_; }

  /// The ceiling or, if it lies just above, the next sheet, if there is room to stand on it.
  std::optional<std::size_t> next_floor() const {
    if (ceiling_ == nullptr) return std::nullopt;
    auto sheet = static_cast<std::size_t>(ceiling_ - profile_.sheets.data());
    if (sheet + 1 < profile_.sheets.size() &&
        height_m(profile_.sheets[sheet + 1].step) < height_m(top_) + kSlabM)
      ++sheet;
    const bool roomy = height_m(summit_) > height_m(profile_.sheets[sheet].step) + kLowestCeilingM;
    return roomy ? std::optional(sheet) : std::nullopt;
  }

  void read_floor(Cues& cues) const {
    const auto under = [&](i32 step) {
      return (sum(profile_.all, 0, step) - sum(profile_.by_head, 0, step)) / surfels_;
    };
    const float outside = sum(profile_.by_head, 0, floor_.step - 3);
    const float close_by = greatest(sum(profile_.level, step_at(-0.5F), floor_.step - 2) - outside, 0.F) +
                           sum(profile_.level, floor_.step + 2, step_at(0.33F)) - raised_.surfels;
    cues[kBareGround] = ramp(cover(floor_, top_), 0.7F, 0);
    cues[kBeneath] = ramp(under(floor_.step - 3), 0, 0.03F);
    cues[kDeep] = ramp(under(least(step_at(-0.4F), floor_.step - 3)), 0, 0.3F);
    cues[kCloseBy] = ramp(close_by / floor_.surfels, 0, 0.06F);
    cues[kSmall] = ramp(surfels_ * squared(2 * step_m_), 20, 0);
    cues[kTowering] = greatest(height_m(top_) / 15 - 1, 0.F);
  }

  void read_top(Cues& cues) const {
    const float height = height_m(top_);
    if (ceiling_ == nullptr) {
      cues[kOpen] = 1;
      cues[kOpenLow] = ramp(height, 1.3F, 0);
      cues[kOpenHigh] = ramp(height, 3.2F, 7);
      return;
    }
    const float covered = cover(*ceiling_, top_);
    cues[kCeilingCover] = covered;
    if (covered > 0.5F)
      cues[kCeilingLead] = clamped((covered - cover(floor_, top_)) / 0.15F, -1.F, ramp(covered, 0.65F, 0.9F));
    cues[kLowCeiling] = ramp(height, 2.25F, 1.7F) + ramp(height, 1.7F, 0);
    cues[kHighCeiling] = ramp(height, 3, 5);
    cues[kHallCeiling] = ramp(height, 5, 9) * furnished();
    cues[kHanging] =
        full() *
        ramp(sum(profile_.content, top_ - round_to_int(0.6F / step_m_), top_ - 3) / surfels_, 0, 0.08F);
  }

  void read_content(Cues& cues) const {
    const auto level = [&](float low_m, float high_m) {
      return sum(profile_.level, greatest(step_at(low_m), floor_.step + 3),
                 least(step_at(high_m) - 1, top_ - 4));
    };
    const i32 fifths = 2 * (top_ - floor_.step) / 5;
    const float low_lead =
        sum(profile_.content, floor_.step, floor_.step + fifths) - sum(profile_.content, top_ - fifths, top_);
    const float middle_m = height_m(quantile(profile_.content, floor_.step, top_, 0.5F));
    cues[kTable] = ramp(level(0.66F, least(0.96F, kTableShare * height_m(top_))) / surfels_, 0, 0.01F);
    cues[kTables] = cues[kTable] * full();
    cues[kBroadShelf] = ramp(
        (greatest(level(0.5F, 1.2F), level(1.2F, 1e3F)) - raised_.surfels) / floor_.surfels, 0.45F, 0.75F);
    cues[kLowContent] =
        (0.5F + 0.5F * full()) * clamped(low_lead / (0.4F * content_ + 0.06F * surfels_), -1.F, 1.F);
    cues[kTurned] = profile_.turned;
    cues[kTallContent] = furnished() * ramp(middle_m, 1.6F, 4.8F);
    cues[kFlatContent] = furnished() * ramp(middle_m, 0.45F, 0);
  }

 private:
  float sum(const StepCounts& counts, i32 first, i32 last) const {
    const auto at = [&](i32 step) {
      return counts.begin() + clamped(step, profile_.first, profile_.last + 1);
    };
    return first > last ? 0 : std::accumulate(at(first), at(last + 1), 0.F);
  }
  /// The step under which `share` of those from `first` to `last` lie.
  i32 quantile(const StepCounts& counts, i32 first, i32 last, float share) const {
    float left = share * sum(counts, first, last);
    while (first < last && (left -= counts[first]) > 0) ++first;
    return first;
  }

  i32 step_at(float height_m) const { return floor_.step + round_to_int(height_m / step_m_); }
  float height_m(i32 step) const { return static_cast<float>(step - floor_.step) * step_m_; }
  /// 0 in a bare box, whose shape says little, and 1 in a room with a door or some furniture.
  float furnished() const { return ramp(content_ / surfels_, 0, 0.03F); }
  /// One piece of furniture looks as good against a wall as on a floor. This is 1 where there are several.
  float full() const { return ramp(content_ / surfels_, 0.08F, 0.15F); }

  /// The floors of rooms beside this one and some steps up, together. Unlike a table, such a floor has
  /// about as much height over it as this one.
  ProfileSheet find_raised_floors(std::size_t floor) const {
    const auto feet = [&](const ProfileSheet& sheet) {
      return sum(profile_.feet, sheet.step - 1, sheet.step + 1);
    };
    const auto span = [&](const ProfileSheet& sheet) {
      return sum(profile_.span_by_foot, sheet.step - 1, sheet.step + 1) / greatest(feet(sheet), 1.F);
    };
    ProfileSheet raised{};
    for (const ProfileSheet& sheet : std::span(profile_.sheets).subspan(floor + 1)) {
      if (!lowest_ || height_m(sheet.step) > kLowestCeilingM) break;
      if (feet(sheet) < 0.25F * feet(floor_) || span(sheet) < 0.8F * span(floor_)) continue;
      raised.surfels += 1.2F * sheet.surfels;
      raised.columns += feet(sheet) / kUsualFloorCover;
    }
    return raised;
  }

  /// The share of the columns that start under `top` which the sheet fills, without the ground outside and
  /// raised rooms. Lower storeys hide those of a higher one, which goes by its floor.
  float cover(const ProfileSheet& sheet, i32 top) const {
    if (!lowest_) return ramp(sheet.columns, 0, floor_.columns / kUsualFloorCover);
    const float shadow = sum(profile_.feet, 0, greatest(top - 3, floor_.step + 2)) -
                         sum(profile_.heads, 0, floor_.step - 3) - raised_.columns;
    const float share = sheet.columns / greatest(shadow, 1.F);
    return std::min({share, 1.F, kWidestCover / share});
  }

  const ProfileSheet* find_ceiling(std::size_t floor) const {
    const ProfileSheet* slab = nullptr;
    const ProfileSheet* topmost = nullptr;
    for (const ProfileSheet& sheet : std::span(profile_.sheets).subspan(floor + 1)) {
      if (slab != nullptr) {
        // What was taken for the ceiling may be a soffit under it.
        const bool near = height_m(sheet.step) < height_m(slab->step) + kSlabM;
        return near && sheet.columns > slab->columns && cover(*slab, slab->step) < kSoffitCover ? &sheet
                                                                                                : slab;
      }
      if (height_m(sheet.step) > kLowestCeilingM && cover(sheet, sheet.step) > kSlabCover) slab = &sheet;
      const bool high = sheet.step >= summit_ - (summit_ - floor_.step) / 5;
      if (high && (topmost == nullptr || sheet.columns > topmost->columns)) topmost = &sheet;
    }
    return slab != nullptr ? slab : topmost;
  }

  const StepProfile& profile_;
  const ProfileSheet& floor_;
  float step_m_;
  bool lowest_;
  i32 summit_;
  ProfileSheet raised_;
  const ProfileSheet* ceiling_;
  i32 top_;
  float surfels_, content_;
};

}  // namespace

Cues read_cues(const StepProfile& profile, std::size_t floor_sheet, float step_m) {
  Cues mean{};
  float surfels = 0;
  for (std::optional<std::size_t> floor = floor_sheet; floor;) {
    const StoreyReader storey(profile, *floor, step_m, *floor == floor_sheet);
    Cues own{};
    storey.read_top(own);
    storey.read_content(own);
    // A cellar has tables too.
    if (own[kLowCeiling] < 1) own[kLowCeiling] *= 1 - 0.6F * own[kTable];
    surfels += storey.surfels();
    for (std::size_t c = 0; c < mean.size(); ++c) mean[c] += (own[c] - mean[c]) * storey.surfels() / surfels;
    floor = storey.next_floor();
  }
  StoreyReader(profile, floor_sheet, step_m, true).read_floor(mean);
  return mean;
}

}  // namespace roomcut
