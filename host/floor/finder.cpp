#include <optional>
#include <stdexcept>

#include "host/engine/state.hpp"
#include "host/pipelines/floor_pipeline.hpp"

namespace roomcut {
namespace {

/// Starting CUDA and libtorch's kernels for it takes a second or more: what two CPU cores need for about this
/// many photos.
constexpr std::size_t kFramesThatRepayGpu = 100;

/// Loads the plug-in and the model on first use, since the paper's rules need neither for a marked photo.
class LoadedNetwork final : public FloorNetwork {
 public:
  explicit LoadedNetwork(net::NetworkOptions options) : options_(std::move(options)) {}

  net::Network& load() { return network_ ? *network_ : network_.emplace(options_); }

  bool on_gpu() override { return load().on_gpu(); }
  net::Size input_size(net::Size picture) override { return load().input_size(picture); }
  void run(const net::Batch& batch, bool is_video) override {
    is_video ? load().run_frames(batch) : load().run_photos(batch);
  }
  void reset() override {
    if (network_) network_->reset();
  }

 private:
  net::NetworkOptions options_;
  std::optional<net::Network> network_;
};

void require(bool holds, const std::string& rule) {
  if (!holds) throw std::invalid_argument(rule);
}

}  // namespace

void PhotoView::validate() const {
  if (width == 0 || height == 0 || width > kMaxPhotoSide || height > kMaxPhotoSide ||
      pixels() > kMaxPhotoPixels) {
    throw std::invalid_argument(
        "the photo is " + std::to_string(width) + "x" + std::to_string(height) +
        ", but must have from 1 to 32,768 pixels a side and at most 134,217,728 in all");
  }
  require(rgb != nullptr, "the photo's rgb is null");
}

FloorOptions FloorOptions::paper() { return {.rules = Rules::kPaper}; }

void FloorOptions::validate() const {
  require(threshold > 0 && threshold < 1, "threshold must be above 0 and below 1");
  require(sure >= 0.5 && sure <= 1, "sure must be from 0.5 to 1");
  require(clusters >= 2 && clusters <= 32, "clusters must be from 2 to 32");
}

FloorFinder Engine::open_floor_finder(const FloorOptions& options) {
  options.validate();
  const auto gpu =
      state_->gpu_for(options.expected_frames == 0 || options.expected_frames >= kFramesThatRepayGpu);
  auto network = std::make_unique<LoadedNetwork>(
      net::NetworkOptions{options.model, gpu ? static_cast<int>(*gpu) : -1, state_->threads()});
  if (options.rules != Rules::kPaper) network->load();
#ifdef ROOMCUT_WITH_CUDA
  if (gpu) return FloorFinder(on_cuda::make_floor_pipeline(*gpu, options, std::move(network)));
#endif
  return FloorFinder(on_cpu::make_floor_pipeline(state_->threads(), options, std::move(network)));
}

FloorFinder::FloorFinder(std::unique_ptr<Pipeline> pipeline) : pipeline_(std::move(pipeline)) {}
FloorFinder::FloorFinder(FloorFinder&&) noexcept = default;
FloorFinder& FloorFinder::operator=(FloorFinder&&) noexcept = default;
FloorFinder::~FloorFinder() = default;

FloorResult FloorFinder::find(const PhotoView& photo) {
  FloorResult result;
  find({&photo, 1}, {&result, 1});
  return result;
}

void FloorFinder::find(std::span<const PhotoView> photos, std::span<FloorResult> results) {
  require(photos.size() == results.size(), "there must be one result for each photo");
  for (const PhotoView& photo : photos) photo.validate();
  pipeline_->find(photos, results);
}

void FloorFinder::follow(const PhotoView& frame, FloorResult& result) {
  frame.validate();
  pipeline_->follow(frame, result);
}

void FloorFinder::forget() { pipeline_->forget(); }
std::string FloorFinder::device_name() const { return pipeline_->device_name(); }

}  // namespace roomcut
