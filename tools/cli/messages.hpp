#pragma once

#include <cstdio>

#include "host/batch/words.hpp"

namespace roomcut::cli {

using batch::counted;
using batch::kOutOfMemory;

inline void print_error(const char* message) { std::fprintf(stderr, "roomcut: %s\n", message); }

}  // namespace roomcut::cli
