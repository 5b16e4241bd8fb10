// Which files each photo or video gives.
#pragma once

#include "host/floor/formats.hpp"
#include "roomcut/batch.hpp"

namespace roomcut::floor_files {

/// One file, or a folder that gets a file in each format for each frame of a video.
struct Target {
  std::filesystem::path path;
  std::vector<const Format*> formats;
  bool named = false;  ///< by the call itself, as against made up in a folder

  bool is_folder() const { return !path.has_filename(); }
};

/// What `--format` means, such as "overlay" or "probability.npy". Throws std::invalid_argument.
const Format& named_format(const std::string& word);

/// Throws std::invalid_argument for a named file that cannot hold what the input gives.
std::vector<Target> targets_of(const Task& task, const Job& job);

/// Throws Error if writing the target would replace what may be the user's own: a file that roomcut did not
/// write, or a folder with anything but an earlier run's frames.
void refuse_replacing(const Target& target, const std::filesystem::path& input);

/// In a video's folder.
std::string frame_name(std::size_t frame, const Format& format);

}  // namespace roomcut::floor_files
