// What the reader and the writer of .npz archives both know of the ZIP format.
#pragma once

#include <cstdint>
#include <string_view>

namespace roomcut::io::zip {

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

// The signatures of its records.
constexpr std::string_view kLocal = "PK\3\4";
constexpr std::string_view kEntry = "PK\1\2";
constexpr std::string_view kEnd64 = "PK\6\6";
constexpr std::string_view kLocator = "PK\6\7";
constexpr std::string_view kEnd = "PK\5\6";

constexpr U16 kZip64Field = 1;
/// In place of a size or an offset that is in that field.
constexpr U32 kSeeZip64 = 0xFFFFFFFF;

}  // namespace roomcut::io::zip
