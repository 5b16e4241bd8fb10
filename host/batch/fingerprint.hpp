// How a later run tells that a job's outputs are still those of its input and settings.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "host/batch/paths.hpp"
#include "roomcut/batch.hpp"

namespace roomcut::batch {

/// FNV-1a. Manifests store it, so it may not vary between builds as std::hash may.
class Digest {
 public:
  Digest& add(std::string_view text);
  Digest& add(std::integral auto number) { return add(std::to_string(number)); }
  std::string text() const;

 private:
  std::uint64_t state_ = 0xcbf29ce484222325;
};

/// The files that a job reads. One that is missing counts as empty, and fails when the job runs.
class Sources {
 public:
  Sources(const Task& task, const Job& job);

  std::uint64_t bytes() const { return bytes_; }

  /// Of the settings and the files' places, sizes and times. While it stays, so does the checksum.
  std::string stamp() const;
  /// Of the settings and the files' bytes.
  std::string checksum() const;

  /// Has the system start to fetch them.
  void read_ahead(std::uint64_t most_bytes) const;

 private:
  Digest of_settings() const;

  const Task& task_;
  std::vector<Path> files_;
  std::uint64_t bytes_ = 0;
};

/// Of their names, sizes and times, and behind a dash, of samples of their bytes.
std::string stamp_of_outputs(const Job& job);

}  // namespace roomcut::batch
