#include "host/batch/scan_task.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/batch/settings.hpp"
#include "host/io/las.hpp"
#include "host/io/scan_folder.hpp"
#include "host/io/words.hpp"

namespace roomcut::batch {
namespace {

/// Datasets keep lists, licences and labels beside their scans, under the same extensions. A damaged scan
/// must not pass for one of those, so only what is plainly something else does.
bool is_lookalike(const Path& path, const std::string& extension) {
  constexpr std::size_t kHeadBytes = std::size_t{64} << 10;
  if (extension != ".txt" && extension != ".csv" && extension != ".tsv" && extension != ".npy") return false;
  try {
    const io::InputFile file(path);
    const std::string_view head = file.text().substr(0, kHeadBytes);
    if (extension == ".npy") {
      const std::string_view header = head.substr(0, head.find('}'));
      return header.find("('structure'") != std::string_view::npos &&
             header.find("('x'") == std::string_view::npos;
    }
    if (head.find('\0') != std::string_view::npos) return false;
    constexpr std::string_view kGaps = " \t,;|\"'\r\n";
    int numbers = 0;  // in a row, on one line
    for (std::size_t at = 0; at < head.size() && numbers < 3; ++at) {
      const std::string_view word = head.substr(at, head.find_first_of(kGaps, at) - at);
      const bool is_number = word.find_first_not_of("0123456789+-.eEnNaA") == std::string_view::npos;
      if (!word.empty()) numbers = is_number ? numbers + 1 : 0;
      at += word.size();
      if (numbers < 3 && at < head.size() && head[at] == '\n') numbers = 0;
    }
    return numbers < 3;
  } catch (const Error&) {
    return false;  // it will be reported in its turn
  }
}

/// A sound scan leaves under 2% of its points unlabelled.
std::optional<std::string> note_of_strays(const Report& report) {
  constexpr std::size_t kLeastStrays = 100;
  const std::size_t strays = report.valid_points - report.labelled_points;
  if (strays < kLeastStrays || strays < report.valid_points / 10) return std::nullopt;
  return fmt::format(
      "{} of {} have no label, being too far apart for voxels of {:.3g} m or far from the rest; "
      "if the unit is not {}, give --unit, and otherwise a larger --voxel-m",
      counted(strays, "point"), counted(report.valid_points, "valid point"), report.settings.voxel_m,
      name_of(report.frame.unit));
}

}  // namespace

ScanTask::ScanTask(BatchOptions given, const SegmentOptions& segment)
    : Task(std::move(given)), options(segment) {
  options.validate();
  noun = "scan";
  settings = describe_settings(options);
  report_head = R"({"method":")" + value_name(options.method) + "\"}";
}

Task::Find ScanTask::classify(const Path& path, bool is_folder) const {
  if (is_folder) return is_scan_folder(path) ? Find::kInput : Find::kOther;
  if (!io::has_scan_extension(path)) return Find::kOther;
  return is_lookalike(path, io::lower_case(path.extension().native())) ? Find::kLookalike : Find::kInput;
}

std::vector<Path> ScanTask::sources(const Job& job) const {
  return is_folder(job.input) ? io::ScanFolder(job.input).scan_files() : std::vector{job.input};
}

std::uint64_t ScanTask::memory_bytes(const Job& job, std::uint64_t source_bytes) const {
  const std::string extension = io::lower_case(job.input.extension().native());
  const unsigned packing = extension == ".laz" ? 8 : extension == ".e57" || extension == ".pcd" ? 2 : 1;
  return memory_for_scan(packing * source_bytes);
}

Cloud ScanRun::read() {
  std::optional<Cloud> cloud;
  timed("read", 0, [&] { cloud = read_cloud(job_.input, worker_.threads()); });
  return *cloud;
}

Labels ScanRun::segment(const Cloud& cloud) {
  const std::vector<StageTime> earlier = report.stages;
  Labels labels = io::in_place(
      job_.input.native(), [&] { return worker_.engine().segment(cloud.view(), task_.options, &report); });
  report.stages.insert(report.stages.begin(), earlier.begin(), earlier.end());
  for (const auto& note : {io::doubt_about_units(cloud.data().contents), note_of_strays(report)}) {
    if (note) report.notes.push_back(*note);
  }
  return labels;
}

void ScanRun::conclude(Outcome& outcome) const {
  const Frame& frame = report.frame;
  if (frame.unit != Unit::kMetre || frame.up_axis != Axis::kZ)
    outcome.summary += fmt::format(", in {} with {} up", name_of(frame.unit), name_of(frame.up_axis));
  auto place = outcome.notes.begin();
  for (const std::string& note : report.notes)
    place = outcome.notes.insert(place, job_.input.string() + ": " + note) + 1;
  outcome.counts = counts_of(report);
  outcome.device = report.device;
  if (task_.call.report) outcome.report = describe_scan(report, geometry, seconds_since(start_));
}

}  // namespace roomcut::batch
