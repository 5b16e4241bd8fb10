#include "host/floor/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <stdexcept>

#include "host/io/npy_writer.hpp"
#include "host/io/words.hpp"

namespace roomcut {
namespace floor_files {
namespace {

using Byte = std::uint8_t;

// The longer of two endings comes first. An MP4 is lossy, so it holds only an overlay.
constexpr std::array kFormats{
    Format{".overlay.png", Content::kOverlay, Container::kPng},
    Format{".probability.png", Content::kProbability, Container::kPng},
    Format{".regions.png", Content::kRegions, Container::kPng},
    Format{".png", Content::kMask, Container::kPng},
    Format{".probability.npy", Content::kProbability, Container::kNpy},
    Format{".regions.npy", Content::kRegions, Container::kNpy},
    Format{".npy", Content::kMask, Container::kNpy},
    Format{".overlay.mkv", Content::kOverlay, Container::kMkv},
    Format{".probability.mkv", Content::kProbability, Container::kMkv},
    Format{".mkv", Content::kMask, Container::kMkv},
    Format{".mp4", Content::kOverlay, Container::kMp4},
};

/// The floor is tinted and striped, since it may be green itself.
void draw_overlay(const PhotoView& photo, const Byte* mask, Byte* out) {
  constexpr std::array<int, 3> kTint{40, 220, 150};
  constexpr int kTintSixteenths = 7;
  const std::size_t stripe = std::max<std::size_t>(1, std::max(photo.width, photo.height) / 320);
  std::copy_n(photo.rgb, 3 * photo.pixels(), out);
  for (std::size_t row = 0; row < photo.height; ++row) {
    for (std::size_t column = 0; column < photo.width; ++column, ++mask, out += 3) {
      if (*mask == kMarkOther) continue;
      const int share = (column + row) / stripe % 8 == 0 ? 16 : kTintSixteenths;
      for (std::size_t c = 0; c < 3; ++c) out[c] = (out[c] * (16 - share) + kTint[c] * share) / 16;
    }
  }
}

std::string_view npy_type(Content content) {
  return content == Content::kProbability ? "<f4" : content == Content::kRegions ? "<i4" : "|u1";
}

std::string read_head(const std::filesystem::path& path, std::size_t bytes) {
  std::string head(bytes, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), static_cast<std::streamsize>(bytes));
  return head;
}

/// An .npy has no field for its maker, but roomcut pads the header to a length that NumPy never gives an
/// image's.
bool is_own_npy(const std::filesystem::path& path, Content content) {
  std::string start = io::header_for(fmt::format("'{}'", npy_type(content)), {});
  start.resize(start.find('('));
  return read_head(path, start.size()) == start;
}

bool is_own_video(const std::filesystem::path& path) {
  // Matroska has its tags near the start, and MP4 at the end.
  constexpr std::streamoff kBytes = 4096;
  std::string end(kBytes, '\0');
  std::ifstream(path, std::ios::binary).seekg(-kBytes, std::ios::end).read(end.data(), kBytes);
  return (read_head(path, kBytes) + end).find(kSoftware) != std::string::npos;
}

bool has(Content content, const PhotoView& photo, const FloorResult& result) {
  const std::size_t size = content == Content::kProbability ? result.probability.size()
                           : content == Content::kRegions   ? result.regions.size()
                                                            : result.mask.size();
  return result.width == photo.width && result.height == photo.height && size == photo.pixels();
}

}  // namespace

const Format* find_format(const std::filesystem::path& path) {
  // With the dot, "overlay.png" is an overlay too.
  const std::string name = "." + io::lower_case(path.filename().native());
  const auto* const found =
      std::ranges::find_if(kFormats, [&](const Format& format) { return name.ends_with(format.ending); });
  return found == kFormats.end() || !path.has_extension() ? nullptr : found;
}

const Format& format_of(const std::filesystem::path& path) {
  if (const Format* format = find_format(path)) return *format;
  std::string known;
  for (const Format& format : kFormats) known.append(" ").append(format.ending);
  throw std::invalid_argument(
      path.string() + ": the name ends in no format for a floor; end a folder in /, or use one of" + known);
}

const Format& png_format(Content content) { return *std::ranges::find(kFormats, content, &Format::content); }

void request(Content content, FloorOptions& options) {
  options.probability |= content == Content::kProbability;
  options.regions |= content == Content::kRegions;
}

images::Image draw(Content content, const PhotoView& photo, const FloorResult& result) {
  images::Image image;
  image.reshape(result.width, result.height, content == Content::kOverlay ? 3 : 1,
                content == Content::kRegions ? io::Scalar::kUint16 : io::Scalar::kUint8);
  Byte* const bytes = image.as<Byte>().data();
  if (content == Content::kMask) std::ranges::copy(result.mask, bytes);
  if (content == Content::kOverlay) draw_overlay(photo, result.mask.data(), bytes);
  if (content == Content::kRegions) std::ranges::copy(result.regions, image.as<std::uint16_t>().begin());
  if (content == Content::kProbability)
    std::ranges::transform(result.probability, bytes,
                           [](float p) { return static_cast<Byte>(std::lrint(255 * p)); });
  return image;
}

void write_still(OutputFile& file, const Format& format, const PhotoView& photo, const FloorResult& result) {
  const auto write_array = [&](const auto& values) {
    io::write_npy_array(file, {result.height, result.width}, npy_type(format.content),
                        std::as_bytes(std::span(values)));
  };
  if (format.container == Container::kPng)
    return file.write_at(0, images::encode_png(draw(format.content, photo, result), kSoftware));
  if (format.content == Content::kProbability) return write_array(result.probability);
  if (format.content == Content::kRegions) return write_array(result.regions);
  write_array(result.mask);
}

bool is_own(const std::filesystem::path& path, const Format& format) {
  constexpr std::size_t kPngHeadBytes = 80;
  if (format.container == Container::kPng)
    return read_head(path, kPngHeadBytes).find(kSoftware) != std::string::npos;
  return format.is_video() ? is_own_video(path) : is_own_npy(path, format.content);
}

}  // namespace floor_files

void request_output(const std::filesystem::path& path, FloorOptions& options) {
  floor_files::request(floor_files::format_of(path).content, options);
}

void write_floor(const std::filesystem::path& path, const PhotoView& photo, const FloorResult& result) {
  photo.validate();
  const floor_files::Format& format = floor_files::format_of(path);
  if (format.is_video())
    throw std::invalid_argument(path.string() + ": a photo makes no video; write a .png");
  if (!floor_files::has(format.content, photo, result))
    throw std::invalid_argument(
        path.string() + ": the result is another photo's, or lacks what this file holds; see request_output");
  OutputFile file(path);
  floor_files::write_still(file, format, photo, result);
  file.commit();
}

}  // namespace roomcut
