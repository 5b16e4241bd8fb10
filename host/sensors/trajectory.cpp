#include "host/sensors/trajectory.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/io/failure.hpp"
#include "host/io/words.hpp"
#include "host/sensors/text_lines.hpp"

namespace roomcut::sensors {
namespace {

using Pose = std::array<double, 8>;

constexpr std::size_t kQuaternion = 4;  // where it starts in a Pose
constexpr double kLongestGapS = 0.25;   // over which a hand-held camera's turn is still nearly even
constexpr double kReachS = 0.02;        // of a pose with no neighbour: half a frame
constexpr double kFarthestM = 1e8;
constexpr double kLatestS = 1e11;

double quaternion_dot(const Pose& a, const Pose& b) {
  return std::inner_product(a.begin() + kQuaternion, a.end(), b.begin() + kQuaternion, 0.0);
}

/// The place in a Pose of a column with this name, such as "timestamp", "tx", "q_w" or "orientation.x".
std::optional<std::size_t> place_of(std::string_view column) {
  const std::string name = io::lower_case(column);
  const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
  if (name == "t" || has("time") || has("stamp")) return 0;
  const std::size_t axis = std::string_view("xyzw").find(name.back());
  if (axis == std::string_view::npos) return std::nullopt;
  if (name.starts_with('q') || has("quat") || has("orient") || has("rot") || axis == 3)
    return kQuaternion + axis;
  return 1 + axis;
}

/// Which cells of a row hold a pose's values.
struct Columns {
  std::array<std::size_t, Pose().size()> of_value{0, 1, 2, 3, 4, 5, 6, 7};
  std::size_t count = Pose().size();
};

/// Of a header that names each value once, over rows of so many cells.
std::optional<Columns> columns_named(std::string_view header, std::size_t cells) {
  auto names = fields_of(header);
  if (names.size() != cells)
    std::erase_if(names, [](auto name) { return name.ends_with(':') || !place_of(name); });
  Columns columns{.count = names.size()};
  std::array<int, Pose().size()> uses{};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto place = place_of(names[i]);
    if (place && ++uses[*place] == 1) columns.of_value[*place] = i;
  }
  if (uses[0] == 0 && !names.empty() && !place_of(names.front())) uses[0] = 1;  // the time, by another name
  if (std::ranges::count(uses, 1) == std::ssize(uses)) return columns;
  if (names.size() == uses.size() && place_of(names[kQuaternion]) == uses.size() - 1)
    io::refuse("the quaternion starts with w; name the columns time x y z qw qx qy qz");
  return std::nullopt;
}

/// By what stands above the first row. TUM's header is a comment.
Columns find_columns(std::string head, std::size_t cells) {
  std::ranges::replace(head, '#', ' ');
  Columns columns;
  for_each_line(head, [&](std::string_view line) { columns = columns_named(line, cells).value_or(columns); });
  return columns;
}

bool is_title(const std::vector<std::string_view>& cells) {
  const auto numbers = std::ranges::count_if(cells, [](auto cell) { return parse_number(cell).has_value(); });
  return 2 * numbers <= std::ssize(cells) && !parse_number(cells.front());
}

Pose pose_of(const std::vector<std::string_view>& cells, const Columns& columns) {
  if (cells.size() != columns.count) {
    io::refuse("it has {} values, not {}; a pose is time x y z qx qy qz qw, with decimal points",
               cells.size(), columns.count);
  }
  Pose pose{};
  for (std::size_t i = 0; i < pose.size(); ++i) pose[i] = number_of(cells[columns.of_value[i]]);
  if (const double length = std::sqrt(quaternion_dot(pose, pose)); std::abs(length - 1) > 0.05)
    io::refuse("the quaternion's length is {:.3g}, not 1; the order is time x y z qx qy qz qw", length);
  if (std::abs(pose[0]) > kLatestS || std::hypot(pose[1], pose[2], pose[3]) > kFarthestM)
    io::refuse("the time or the position is too large; give seconds and metres");
  return pose;
}

Pose between(const Pose& before, Pose after, double share) {
  // A quaternion and its negative are one rotation.
  if (quaternion_dot(before, after) < 0)
    std::transform(after.begin() + kQuaternion, after.end(), after.begin() + kQuaternion, std::negate());
  for (std::size_t i = 0; i < after.size(); ++i) after[i] = std::lerp(before[i], after[i], share);
  return after;
}

RigidTransform transform_of(const Pose& pose) {
  const auto [time, tx, ty, tz, x, y, z, w] = pose;
  const double s = 2 / quaternion_dot(pose, pose);
  return {{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w),  //
           s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w),  //
           s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)},
          {tx, ty, tz}};
}

}  // namespace

Trajectory::Trajectory(std::string_view text) {
  Columns columns;
  for_each_line(text, [&](std::string_view line) {
    const auto cells = fields_of(line);
    if (cells.empty() || (poses_.empty() && is_title(cells))) return;
    if (poses_.empty()) columns = find_columns({text.begin(), line.begin()}, cells.size());
    poses_.push_back(pose_of(cells, columns));
  });
  if (poses_.empty()) io::refuse("it has no poses; each is a line of time x y z qx qy qz qw");
  std::ranges::sort(poses_);
}

std::optional<RigidTransform> Trajectory::at(double time_s) const {
  const auto next = std::ranges::lower_bound(poses_, time_s, {}, [](const Pose& pose) { return pose[0]; });
  const Pose& after = next == poses_.end() ? poses_.back() : *next;
  const Pose& before = next == poses_.begin() ? after : next[-1];
  const double gap_s = after[0] - before[0];
  if (gap_s > 0 && gap_s <= kLongestGapS)
    return transform_of(between(before, after, (time_s - before[0]) / gap_s));
  const Pose& nearest = std::abs(time_s - before[0]) < std::abs(after[0] - time_s) ? before : after;
  if (std::abs(nearest[0] - time_s) > kReachS) return std::nullopt;
  return transform_of(nearest);
}

}  // namespace roomcut::sensors
