// The wording that the commands share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "host/io/failure.hpp"

namespace roomcut::batch {

constexpr const char* kOutOfMemory = "out of memory; free some, or work on fewer points";

/// Such as "1 wall" or "1,922,357 points".
inline std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", io::grouped(count), noun, count == 1 ? "" : "s");
}

}  // namespace roomcut::batch
