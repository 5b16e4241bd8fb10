#pragma once

#include "host/pipelines/frame_segmenter.hpp"
#include "kernels/pixels/tracking.hpp"
#include "roomcut/rgbd.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// A segmenter on a device that outlives it.
std::unique_ptr<FrameSegmenter> make_frame_segmenter(Device& device, const RgbdOptions& options);

/// Labels a frame by the options' rules, with no host wait, and leaves in `past` what the next one needs.
/// Only the paper's rules read `image`, and they fill `features` unless it is empty.
View<Stance> label_frame(Arena& arena, const DepthImage& depth, const PixelImage& image,
                         const RgbdOptions& options, const StanceHints& hints, const Past& past,
                         PixelLabels labels, Span<float> features);

}  // namespace roomcut::ROOMCUT_TARGET
