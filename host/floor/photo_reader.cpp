#include <algorithm>
#include <cstdlib>

#include "host/floor/video.hpp"
#include "host/images/image.hpp"
#include "host/io/failure.hpp"
#include "host/io/input_file.hpp"
#include "roomcut/floor.hpp"

namespace roomcut {
namespace {

using Byte = std::uint8_t;

constexpr std::string_view kHowToDraw =
    "draw the floor in green and the rest in red or blue, or in white and black on mid-grey or transparency";

images::Image read_upright(const std::filesystem::path& path) {
  const io::InputFile file(path);
  images::Image image;
  const auto converted = video::convert_still(path, file.text());
  images::decode_image(converted ? *converted : file.text(), image);
  images::turn_upright(image, images::exif_orientation(file.text()));
  return image;
}

/// 255 for each pixel that is more opaque than not, else 0.
Buffer<Byte> opaque_pixels(const images::Image& image) {
  Buffer<Byte> opaque(image.pixels(), 255);
  if (image.channels % 2 == 1 || image.type == io::Scalar::kFloat32) return opaque;
  for (std::size_t i = 0; i < opaque.size(); ++i) {
    const std::size_t at = ((i + 1) * image.channels) - 1;
    const unsigned alpha =
        image.type == io::Scalar::kUint8 ? image.as<Byte>()[at] : image.as<std::uint16_t>()[at];
    if (2 * alpha < image.white) opaque[i] = 0;
  }
  return opaque;
}

/// What the photo has there itself is no stroke, so that one may draw on a copy of it.
Byte colored_stroke(const Byte* drawn, const Byte* photo) {
  constexpr int kLeastLead = 80;    // of the stroke's channel over the other two
  constexpr int kLeastChange = 64;  // more than saving the copy as a JPEG makes
  int change = 0;
  for (int c = 0; c < 3; ++c) change = std::max(change, std::abs(drawn[c] - photo[c]));
  for (int c = 0; c < 3 && change >= kLeastChange; ++c) {
    if (drawn[c] - std::max(drawn[(c + 1) % 3], drawn[(c + 2) % 3]) >= kLeastLead)
      return c == 1 ? kMarkFloor : kMarkOther;
  }
  return kMarkNone;
}

/// Refuses a picture whose background could be taken for strokes.
void read_grey_strokes(std::span<const Byte> rgb, const Buffer<Byte>& opaque, Buffer<Byte>& markers) {
  constexpr int kTolerance = 16;
  std::size_t background = 0;
  std::size_t unclear = 0;
  for (std::size_t i = 0; i < markers.size(); ++i) {
    const auto is = [&](int grey) {
      return std::ranges::all_of(rgb.subspan(3 * i, 3),
                                 [&](int value) { return std::abs(value - grey) < kTolerance; });
    };
    if (opaque[i] == 0 || is(kMarkNone)) {
      ++background;
    } else if (is(kMarkFloor) || is(kMarkOther)) {
      markers[i] = is(kMarkFloor) ? kMarkFloor : kMarkOther;
    } else {
      ++unclear;
    }
  }
  if (background <= unclear) io::refuse("its strokes cannot be told from its background; {}", kHowToDraw);
}

}  // namespace

Photo read_photo(const std::filesystem::path& path) {
  return io::in_place(path.native(), [&] {
    images::Image image = read_upright(path);
    images::convert_to_rgb(image);
    Photo photo{static_cast<std::uint32_t>(image.width),
                static_cast<std::uint32_t>(image.height),
                Buffer<Byte>(image.samples.size()),
                {}};
    std::ranges::copy(image.as<Byte>(), photo.rgb.data());
    return photo;
  });
}

void read_markers(const std::filesystem::path& path, Photo& photo) {
  photo.markers = io::in_place(path.native(), [&] {
    images::Image image = read_upright(path);
    if (image.width != photo.width || image.height != photo.height) {
      io::refuse("the markers are {}x{} but the photo, turned upright, is {}x{}; draw them at its size",
                 image.width, image.height, photo.width, photo.height);
    }
    const Buffer<Byte> opaque = opaque_pixels(image);
    images::convert_to_rgb(image);
    const auto rgb = image.as<Byte>();
    Buffer<Byte> markers(image.pixels());
    for (std::size_t i = 0; i < markers.size(); ++i)
      markers[i] = opaque[i] == 0 ? Byte{kMarkNone} : colored_stroke(&rgb[3 * i], &photo.rgb[3 * i]);
    const auto is_blank = [&] {
      return std::ranges::all_of(markers, [](Byte mark) { return mark == kMarkNone; });
    };
    if (is_blank()) read_grey_strokes(rgb, opaque, markers);
    if (is_blank()) io::refuse("it has no strokes; {}", kHowToDraw);
    return markers;
  });
}

}  // namespace roomcut
