#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace roomcut::batch {

using Path = std::filesystem::path;

/// Whether it ends in a slash or is a folder already.
bool is_folder(const Path& path);

/// With those above it. Throws Error.
void make_folder(const Path& folder);

/// Absolute, with no dots and no slash at the end, but with its links as they are.
Path plain(const Path& path);

/// Likewise with its links followed. A path that cannot be resolved stands for itself: reading or writing it
/// will say what is wrong.
Path identity(const Path& path);

/// The device and inode of a file that exists.
using FileId = std::pair<std::uint64_t, std::uint64_t>;
std::optional<FileId> id_of(const char* path);

/// Throws std::invalid_argument if an output is also an input or another output, under any name.
void refuse_collisions(const std::vector<Path>& inputs, const std::vector<Path>& outputs);

/// For sources that are too many to resolve each name: only an output that exists can be one of them.
class ExistingOutputs {
 public:
  void add(const Path& output);
  bool empty() const { return outputs_.empty(); }
  /// Throws std::invalid_argument if `source` is one of them.
  void refuse_replacing(const char* source) const;

 private:
  std::map<FileId, std::string> outputs_;
};

/// Throws std::invalid_argument unless it ends in .json. So `--report *.ply` cannot take a scan for the
/// report.
void check_report_name(const std::optional<Path>& report);

/// "name" and "ply" or ".ply" give name.ply.
inline std::string with_format(const std::string& name, const std::string& format) {
  return name + (format.starts_with('.') ? "" : ".") + format;
}

}  // namespace roomcut::batch
