// Trains the floor network. docs/floor-training.md describes how.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace roomcut::train {

struct TrainOptions {
  std::vector<std::filesystem::path> folders;
  std::filesystem::path output;
  // Either may be a name on the hub; see `fetch_if_named`.
  std::filesystem::path start;    ///< a model, or timm's encoder; empty for the shipped model
  std::filesystem::path teacher;  ///< DINOv2's weights, or empty
  std::uint32_t steps = 1000;     ///< on photos; a twelfth as many on clips follow
  std::uint32_t batch = 12;
  std::uint32_t rendered = 500;  ///< how many generated views to mix in
  double hold_out = 0.1;         ///< the share of the photos that is kept for validation
  std::optional<double> rate;    ///< of learning, as a share of that for a new decoder
  double checkpoint_s = 60;
  std::uint64_t seed = 1;
  int gpu = -1;
  bool needs_gpu = false;  ///< or else the CPU stands in where libtorch has no GPU
  unsigned threads = 0;
};

struct Listener {
  /// `done` is the share of the stage.
  std::function<void(const char* stage, double done, const std::string& detail)> progress;
  /// A line that is worth keeping.
  std::function<void(const std::string&)> note;
};

struct Outcome {
  std::filesystem::path model;
  std::size_t trained_on = 0, held_out = 0;
  std::optional<double> iou_before, iou_after;  ///< on the photos held out, if they show floor
};

/// Goes on from the checkpoint in `options.output`, if there is one, to the same weights as an unbroken run.
Outcome train_floor(const TrainOptions& options, const Listener& listener);

}  // namespace roomcut::train
