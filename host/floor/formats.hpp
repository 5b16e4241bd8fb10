// What can be written of a FloorResult, by the end of a file's name.
#pragma once

#include <string_view>

#include "host/images/image.hpp"
#include "host/io/output_file.hpp"
#include "roomcut/floor.hpp"

namespace roomcut::floor_files {

enum class Content : std::uint8_t { kMask, kProbability, kOverlay, kRegions };
enum class Container : std::uint8_t { kPng, kNpy, kMkv, kMp4 };

struct Format {
  std::string_view ending;
  Content content;
  Container container;

  bool is_video() const { return container == Container::kMkv || container == Container::kMp4; }
};

/// Null if the name ends in none.
const Format* find_format(const std::filesystem::path& path);
/// Throws std::invalid_argument instead.
const Format& format_of(const std::filesystem::path& path);
const Format& png_format(Content content);

void request(Content content, FloorOptions& options);

images::Image draw(Content content, const PhotoView& photo, const FloorResult& result);

/// For a format that is not a video. It does not commit the file.
void write_still(OutputFile& file, const Format& format, const PhotoView& photo, const FloorResult& result);

/// PNGs and videos name it as their maker.
constexpr std::string_view kSoftware = "roomcut floor";

/// Whether `write_still` or `video::Writer` wrote it.
bool is_own(const std::filesystem::path& path, const Format& format);

}  // namespace roomcut::floor_files
