// What an output has to know of the files that its scan came from.
#pragma once

#include <stdexcept>

#include "host/io/cloud_data.hpp"

namespace roomcut {

/// Throws std::invalid_argument if `output` is one of those files, or the folder that holds one.
inline void check_spares_input(const std::filesystem::path& output, const Cloud& cloud) {
  namespace fs = std::filesystem;
  for (const fs::path& source : cloud.data().contents.sources) {
    std::error_code one_is_missing;
    if (fs::equivalent(output, source, one_is_missing) ||
        fs::equivalent(output, fs::canonical(source, one_is_missing).parent_path(), one_is_missing)) {
      throw std::invalid_argument(output.string() +
                                  ": the output would replace its own input; choose another name");
    }
  }
}

/// That of its file or folder; empty for a cloud made in memory.
inline std::string scan_name(const Cloud& cloud) {
  const std::filesystem::path source = cloud.data().source.lexically_normal();
  return (source.has_filename() ? source : source.parent_path()).filename();
}

}  // namespace roomcut
