#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/cpu/thread_pool.hpp"
#include "host/io/table.hpp"
#include "roomcut/io.hpp"

namespace roomcut {
namespace io {

constexpr Names kCoordinateNames{"x", "y", "z"};
constexpr Names kColorNames{"red", "green", "blue"};
constexpr Names kNormalNames{"nx", "ny", "nz"};
inline constexpr std::array<Names, 3> kNormalSpellings{
    kNormalNames, Names{"normal_x", "normal_y", "normal_z"}, Names{"normalx", "normaly", "normalz"}};
constexpr std::string_view kIntensityName = "intensity";

/// The element in which a text file's columns of words are kept, a record for each point.
constexpr std::string_view kWordsElement = "vertex_text";

/// What a LAS file says of itself, for a LAS output to repeat.
struct LasOrigin;

/// The image that an organised cloud's points fill, row by row.
struct Grid {
  std::size_t width = 0;
  std::size_t height = 0;
};

/// A sensor's pose as PCD has it: x, y, z, then the quaternion w, x, y, z.
using Viewpoint = std::array<double, 7>;
constexpr Viewpoint kDefaultViewpoint{0, 0, 0, 1, 0, 0, 0};

/// Everything that a file holds: what a reader returns, and a writer keeps.
struct Contents {
  Table points;                     ///< has x, y and z
  Element point_lists;              ///< the points' fields that vary in length; few files have any
  Buffer<std::size_t> list_starts;  ///< where each point's lists start, then where the last end; or empty
  std::vector<Element> others;
  std::vector<std::string> comments;  ///< lines of a PLY header, with their keyword

  std::vector<Station> stations;
  Unit unit = Unit::kAuto;   ///< only if the file states it
  std::optional<Grid> grid;  ///< of more than one row, and with a cell for each point
  Viewpoint viewpoint = kDefaultViewpoint;
  std::shared_ptr<const LasOrigin> las;        ///< null unless the file is LAS or LAZ
  std::vector<std::filesystem::path> sources;  ///< every file that was read, absolute
};

/// Refuses more than kMaxPoints.
void check_point_count(std::size_t points);

/// Finds the coordinates, colours and normals, copying only those that a CloudView cannot point at.
Cloud make_cloud(Contents contents, std::filesystem::path source, ThreadPool& pool);

}  // namespace io

struct Cloud::Data {
  io::Contents contents;
  std::filesystem::path source;  ///< absolute; empty for a cloud made in memory
  CloudView view;
  io::Bytes converted_xyz;
  io::Bytes converted_rgb;
  io::Bytes converted_normals;
};

}  // namespace roomcut
