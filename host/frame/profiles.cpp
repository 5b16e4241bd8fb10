#include "host/frame/profiles.hpp"

#include <algorithm>
#include <utility>

namespace roomcut {
namespace {

constexpr float kLevelDeg = 18.F;
constexpr float kUprightDeg = 7.F;
// Shares of all surfels: the least for a sheet, and one that damps a ratio of small counts.
constexpr float kLeastSheet = 0.015F;
constexpr float kFewSurfels = 0.01F;
// A great sheet, such as a floor or a wall, has this much of its direction's largest.
constexpr float kShellShare = 0.35F;
constexpr float kColumnVoxels = 2.F;

using Cell = std::array<i32, 3>;

/// It always holds the origin.
struct CellBox {
  static constexpr i32 kOrigin = kProfileSteps / 2;
  Cell low{kOrigin, kOrigin, kOrigin}, high = low;
};

std::vector<ProfileSheet> find_sheets(const StepCounts& level, float surfels) {
  StepCounts thick(kProfileSteps);
  for (i32 step = 1; step + 1 < kProfileSteps; ++step)
    thick[step] = level[step - 1] + 1.01F * level[step] + level[step + 1];
  std::vector<ProfileSheet> sheets;
  for (i32 step = 2; step + 2 < kProfileSteps; ++step) {
    if (thick[step] > kLeastSheet * surfels &&
        std::max_element(&thick[step - 2], &thick[step + 2] + 1) == &thick[step])
      sheets.push_back({step, thick[step], 0});
  }
  return sheets;
}

/// Counts the columns along axis `d` of `cells`.
void count_columns(const std::vector<Cell>& cells, const CellBox& box, std::size_t d, StepProfile& profile) {
  struct Column {
    std::int16_t foot = kProfileSteps, head = -1;
    u32 sheets = 0;
    float surfels = 0;
  };
  std::vector<u32> sheet_bit(kProfileSteps);
  for (std::size_t s = 0; s < profile.sheets.size(); ++s)
    std::fill_n(&sheet_bit[profile.sheets[s].step - 2], 5, 1U << s % 32);
  constexpr auto kWidth = static_cast<i32>(2 * kColumnVoxels);
  const auto place = [&](const Cell& cell, std::size_t axis) {
    return static_cast<std::size_t>(cell[(d + axis) % 3] - box.low[(d + axis) % 3] / kWidth * kWidth) /
           kWidth;
  };
  const std::size_t width = place(box.high, 2) + 1;
  std::vector<Column> columns((place(box.high, 1) + 1) * width);
  for (const Cell& cell : cells) {
    Column& column = columns[place(cell, 1) * width + place(cell, 2)];
    const auto step = static_cast<std::int16_t>(cell[d]);
    column = {least(column.foot, step), greatest(column.head, step), column.sheets | sheet_bit[step],
              column.surfels + 1};
  }
  for (const Column& column : columns) {
    if (column.head < 0) continue;
    ++profile.feet[column.foot];
    ++profile.heads[column.head];
    profile.by_foot[column.foot] += column.surfels;
    profile.by_head[column.head] += column.surfels;
    profile.span_by_foot[column.foot] += column.head - column.foot;
    profile.span_by_head[column.head] += column.head - column.foot;
    for (std::size_t s = 0; s < profile.sheets.size(); ++s)
      profile.sheets[s].columns += column.sheets >> s % 32 & 1;
  }
}

}  // namespace

void StepProfile::reverse() {
  for (StepCounts* counts :
       {&all, &level, &content, &feet, &heads, &by_foot, &by_head, &span_by_foot, &span_by_head})
    std::ranges::reverse(*counts);
  feet.swap(heads);
  by_foot.swap(by_head);
  span_by_foot.swap(span_by_head);
  first = kProfileSteps - 1 - std::exchange(last, kProfileSteps - 1 - first);
  std::ranges::reverse(sheets);
  for (ProfileSheet& sheet : sheets) sheet.step = kProfileSteps - 1 - sheet.step;
}

std::array<StepProfile, 3> draw_profiles(const Sketch& sketch, const std::array<Vec3, 3>& directions) {
  std::array<StepProfile, 3> profiles;
  std::vector<Cell> cells;
  CellBox box;
  float slanted = kFewSurfels * static_cast<float>(sketch.surfels.size());
  cells.reserve(sketch.surfels.size());
  for (const Surfel& surfel : sketch.surfels) {
    Cell cell{};
    for (std::size_t d = 0; d < 3; ++d)
      cell[d] = floor_to_int(2 * dot(surfel.position, directions[d]) / sketch.voxel) + kProfileSteps / 2;
    if (std::ranges::min(cell) < 0 || std::ranges::max(cell) >= kProfileSteps) continue;
    cells.push_back(cell);
    std::array<float, 3> cosines{};
    for (std::size_t d = 0; d < 3; ++d) cosines[d] = fabsf(dot(surfel.normal, directions[d]));
    const bool slants = surfel.flat() && std::ranges::max(cosines) <= cos_deg(kLevelDeg);
    slanted += slants ? 1 : 0;
    for (std::size_t d = 0; d < 3; ++d) {
      box.low[d] = least(box.low[d], cell[d]);
      box.high[d] = greatest(box.high[d], cell[d]);
      ++profiles[d].all[cell[d]];
      if (cosines[d] > cos_deg(kLevelDeg)) ++profiles[d].level[cell[d]];
      if (slants && cosines[d] < sin_deg(kUprightDeg)) ++profiles[d].turned;
    }
  }
  std::array<std::array<bool, kProfileSteps>, 3> shell{};
  for (std::size_t d = 0; d < 3; ++d) {
    const auto& sheets = profiles[d].sheets = find_sheets(profiles[d].level, cells.size());
    count_columns(cells, box, d, profiles[d]);
    profiles[d].turned /= slanted;
    profiles[d].first = box.low[d];
    profiles[d].last = box.high[d];
    for (const ProfileSheet& sheet : sheets) {
      if (sheet.surfels > kShellShare * std::ranges::max(sheets, {}, &ProfileSheet::surfels).surfels)
        std::fill_n(&shell[d][sheet.step - 2], 5, true);
    }
  }
  for (const auto& cell : cells) {
    if (shell[0][cell[0]] || shell[1][cell[1]] || shell[2][cell[2]]) continue;
    for (std::size_t d = 0; d < 3; ++d) ++profiles[d].content[cell[d]];
  }
  return profiles;
}

}  // namespace roomcut
