// Which files of a folder are photos and videos.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "roomcut/batch.hpp"

namespace roomcut::floor_files {

/// Several threads may call it at once.
class Search {
 public:
  Task::Find classify(const std::filesystem::path& file);

 private:
  /// A folder's files, with their extensions in lower case.
  struct Listing {
    std::filesystem::file_time_type changed;
    std::set<std::string> names;
  };

  bool is_twin(const std::filesystem::path& file, const std::string& extension);
  const Listing& listing_of(const std::filesystem::path& folder);

  std::mutex mutex_;
  std::map<std::string, Listing> listings_;
};

}  // namespace roomcut::floor_files
