#include "host/floor/targets.hpp"

#include <algorithm>
#include <stdexcept>

#include "host/batch/plan.hpp"
#include "host/floor/video.hpp"
#include "host/io/failure.hpp"
#include "host/io/words.hpp"

namespace roomcut::floor_files {
namespace {

namespace fs = std::filesystem;

bool is_own_frame(const fs::path& file) {
  const Format* const format = find_format(file);
  const std::string name = file.filename();
  const auto frame = io::parse_count(name.substr(0, name.find('.')));
  if (format == nullptr || !frame || name != frame_name(*frame, *format)) return false;
  return !format->is_video() && is_own(file, *format);
}

}  // namespace

const Format& named_format(const std::string& word) {
  std::string name = io::lower_case(word.substr(word.starts_with('.') ? 1 : 0));
  if (name == "mask") name = "png";
  if (name == "overlay.mp4") name = "mp4";
  for (const std::string& ending : {"." + name, "." + name + ".png"}) {
    const Format* const format = find_format("name" + ending);
    if (format != nullptr && format->ending == ending) return *format;
  }
  throw std::invalid_argument(
      "--format " + name +
      " is unknown; use png, overlay, probability, regions, npy, "
      "probability.npy, regions.npy, or for video mp4, mkv, overlay.mkv or probability.mkv");
}

std::vector<Target> targets_of(const Task& task, const Job& job) {
  const bool from_video = video::is_video(job.input);
  std::vector<Target> targets;
  const auto add = [&](const fs::path& path, const Format& format) {
    auto target = std::ranges::find(targets, path, &Target::path);
    if (target == targets.end()) target = targets.insert(target, {path, {}});
    if (std::ranges::count(target->formats, &format) == 0) target->formats.push_back(&format);
  };
  for (const fs::path& output : task.call.outputs) {
    if (!batch::is_folder(output)) {
      const Format& format = format_of(output);
      if (format.is_video() != from_video) {
        throw std::invalid_argument(
            output.string() +
            (from_video ? ": an image cannot hold a video; give a folder, -o DIR/, or an .mkv or .mp4"
                        : ": a photo makes no video; write a .png"));
      }
      targets.push_back({output, {&format}, true});
      continue;
    }
    for (const std::string& name : batch::formats_of(task)) {
      const Format& asked = named_format(name);
      const Format& format = asked.is_video() && !from_video ? png_format(asked.content) : asked;
      add(output / (job.name + std::string(from_video && !format.is_video() ? "/" : format.ending)), format);
    }
  }
  return targets;
}

void refuse_replacing(const Target& target, const fs::path& input) {
  std::error_code missing;
  if (target.named || !fs::exists(target.path, missing)) return;
  if (target.is_folder()) {
    for (const auto& entry : fs::directory_iterator(target.path)) {
      if (is_own_frame(entry.path())) continue;
      io::refuse(
          "{}: its frames would replace the folder {}, but roomcut did not write {} there; choose another -o",
          input.string(), target.path.string(), entry.path().filename().string());
    }
    return;
  }
  const Format& format = *target.formats.front();
  if (is_own(target.path, format)) return;
  io::refuse(
      "{}: {} is there already and may be {}, so it is kept; choose another folder, delete that file, or "
      "name it with -o",
      input.string(), target.path.string(), format.is_video() ? "a video of yours" : "its true mask");
}

std::string frame_name(std::size_t frame, const Format& format) {
  return fmt::format("{:06}{}", frame, format.ending);
}

}  // namespace roomcut::floor_files
