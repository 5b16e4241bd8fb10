// Makes new pictures of an example, as other cameras in other light would take them.
#pragma once

#include <span>

#include "tools/train/framing.hpp"

namespace roomcut::train {

/// One image of a lesson.
struct Canvas {
  Size size;
  std::uint8_t* rgb;
  std::uint8_t* labels;
  float* hints;  ///< or null
};

/// Fills the canvas from `example`, and at times its right part from `other`.
void paint_photo(const Example& example, const Example& other, Subject subject, std::uint64_t key,
                 const Canvas& canvas);

/// Fills the frames as if a moving camera filmed `example`, with noise, blur and exposure of its own in each,
/// and at times a cut to `other`.
void paint_clip(const Example& example, const Example& other, Subject subject, std::uint64_t key,
                std::span<const Canvas> frames);

}  // namespace roomcut::train
