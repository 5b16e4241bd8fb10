// The door to the RGB-D pipelines, which are compiled once for each device.
#pragma once

#include <memory>
#include <string>

#include "roomcut/rgbd.hpp"

namespace roomcut {

inline bool uses_color(const RgbdOptions& options) {
  return options.points || options.rules == Rules::kPaper;
}

/// Owns a device, and on it what carries over between frames. It serves one thread at a time.
class FrameSegmenter {
 public:
  FrameSegmenter() = default;
  FrameSegmenter(const FrameSegmenter&) = delete;
  FrameSegmenter& operator=(const FrameSegmenter&) = delete;
  virtual ~FrameSegmenter() = default;

  /// Takes one host wait. An invalid frame throws std::invalid_argument and changes nothing; after any other
  /// exception, nothing carries over.
  virtual void label(const RgbdView& frame, RgbdResult& result) = 0;
  /// Carries nothing over to the next frame.
  virtual void forget() = 0;
  virtual std::string device_name() const = 0;
};

// `which` is as Device's constructor takes it.
namespace on_cpu {
std::unique_ptr<FrameSegmenter> make_frame_segmenter(unsigned which, const RgbdOptions& options);
}
namespace on_cuda {
std::unique_ptr<FrameSegmenter> make_frame_segmenter(unsigned which, const RgbdOptions& options);
}

}  // namespace roomcut
