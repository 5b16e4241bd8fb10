// Which files a call reads and writes, settled before any work is done.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/batch/paths.hpp"
#include "roomcut/batch.hpp"

namespace roomcut::batch {

struct Plan {
  std::vector<Job> jobs;                ///< of the call's shard
  std::vector<Path> folders;            ///< of outputs
  std::optional<Path> manifest_folder;  ///< the first of them, unless the input is a lone one
  std::vector<std::string> notes;
};

/// Writes nothing. Throws std::invalid_argument for an unknown format, or for outputs that collide.
Plan plan_jobs(const Task& task);

/// What the folders get.
std::vector<std::string> formats_of(const Task& task);

/// A file that the call names, which only a lone job can have. Throws std::invalid_argument for another.
Path own_file(const Task& task, const Job& job, const Path& file, const char* option);

}  // namespace roomcut::batch
