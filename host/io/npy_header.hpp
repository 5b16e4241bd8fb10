#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "host/io/table.hpp"

namespace roomcut::io {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
  Table item;  ///< the fields of one item of the array, with the padding; a plain array has one
  bool structured = false;
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<std::size_t> shape;
  std::size_t bytes = 0;
};

/// The header is a Python literal. It is parsed, never evaluated, and arrays of objects are refused.
NpyHeader parse_npy_header(std::string_view file);

/// How many items an array of these lengths has. Refuses more than kMaxPoints.
std::size_t count_items(std::span<const std::size_t> lengths);

/// How many items the array in `file` has, which are labels. Refuses a file that holds fewer or more.
std::size_t count_labels(const NpyHeader& header, std::string_view file);

}  // namespace roomcut::io
