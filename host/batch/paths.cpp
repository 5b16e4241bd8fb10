#include "host/batch/paths.hpp"

#include <sys/stat.h>

#include <set>
#include <stdexcept>

#include "roomcut/error.hpp"

namespace roomcut::batch {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_output(const std::string& output) {
  throw std::invalid_argument(output + ": writing it would replace an input; choose another name");
}

}  // namespace

bool is_folder(const Path& path) {
  std::error_code unreachable;
  return !path.empty() && (!path.has_filename() || fs::is_directory(path, unreachable));
}

void make_folder(const Path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error(folder.string() + ": cannot make the folder: " + error.message());
}

Path plain(const Path& path) {
  return ((path.is_absolute() ? path : fs::current_path() / path) / "").lexically_normal().parent_path();
}

Path identity(const Path& path) {
  std::error_code unreachable;
  const Path resolved = fs::weakly_canonical(fs::current_path() / path, unreachable);
  if (unreachable) return path;
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

std::optional<FileId> id_of(const char* path) {
  struct stat status{};
  return stat(path, &status) == 0 ? std::optional(FileId{status.st_dev, status.st_ino}) : std::nullopt;
}

void refuse_collisions(const std::vector<Path>& inputs, const std::vector<Path>& outputs) {
  std::set<std::string> read;
  std::set<std::string> written;
  for (const Path& input : inputs) read.insert(identity(input));
  for (const Path& output : outputs) {
    const std::string file = identity(output);
    if (read.contains(file)) refuse_output(output);
    if (!written.insert(file).second) {
      throw std::invalid_argument(output.string() +
                                  ": two outputs would have this name; rename one, or run them apart");
    }
  }
}

void ExistingOutputs::add(const Path& output) {
  if (const auto id = id_of(output.c_str())) outputs_[*id] = output;
}

void ExistingOutputs::refuse_replacing(const char* source) const {
  if (const auto id = id_of(source); id && outputs_.contains(*id)) refuse_output(outputs_.at(*id));
}

void check_report_name(const std::optional<Path>& report) {
  if (report && report->extension() != ".json")
    throw std::invalid_argument(report->string() + ": a report's name must end in .json");
}

}  // namespace roomcut::batch
