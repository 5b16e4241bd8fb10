#include "host/pipelines/frame_segmenter.hpp"

#include "host/pipelines/frame_method.hpp"
#include "host/pipelines/frame_result.hpp"
#include "kernels/pixels/lifting.hpp"
#include "kernels/pixels/navigation.hpp"
#include "kernels/pixels/paper/method.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

/// A longer pause between timestamps is a cut, even if the scene looks the same.
constexpr double kLongestGapS = 2;

/// `last` is null if there is no frame to continue.
StanceHints stance_hints(const FrameHints& now, const FrameHints* last) {
  StanceHints hints{.follows = last != nullptr};
  if (last != nullptr && now.timestamp_s && last->timestamp_s) {
    const double gap_s = *now.timestamp_s - *last->timestamp_s;
    hints.follows = gap_s >= 0 && gap_s <= kLongestGapS;
  }
  if (now.pose) {
    const auto& r = now.pose->rotation;
    hints.up = unit(Vec3d{r[6], r[7], r[8]}.as<float>());
    hints.has_rise = hints.follows && last != nullptr && last->pose;
    if (hints.has_rise)
      hints.rise_m =
          static_cast<float>(now.pose->translation_m[2] - last->pose.value_or(*now.pose).translation_m[2]);
  }
  if (const auto& g = now.gravity) hints.up = -unit(Vec3d{(*g)[0], (*g)[1], (*g)[2]}.as<float>());
  hints.has_up = now.pose || now.gravity;
  hints.has_height = now.camera_height_m.has_value();
  hints.height_m = static_cast<float>(now.camera_height_m.value_or(0));
  return hints;
}

/// Sizes an image of the result, and returns where kernels write it.
template <class Values>
auto output(Arena& arena, Values& values, std::size_t size) {
  values.resize(size);
  return arena.stand_in(std::span(values));
}

class DeviceFrameSegmenter final : public FrameSegmenter {
 public:
  DeviceFrameSegmenter(Device& device, const RgbdOptions& options) : options_(options), device_(device) {}
  DeviceFrameSegmenter(unsigned which, const RgbdOptions& options)
      : options_(options), own_device_(std::make_unique<Device>(which)), device_(*own_device_) {}
  ~DeviceFrameSegmenter() override { device_.abandon(); }

  void label(const RgbdView& frame, RgbdResult& result) override {
    frame.validate();
    try {
      queue(frame, result);
      if (options_.stages) {
        for (const Lap& lap : device_.finish_stages()) result.stages.push_back({lap.stage, lap.seconds});
      } else {
        device_.wait();
      }
      complete_result(findings_, options_, result);
    } catch (...) {
      device_.abandon();  // what is queued may refer to memory that has gone with the frame
      kept_.reset();
      throw;
    }
  }

  void forget() override { has_last_ = false; }
  std::string device_name() const override { return device_.name(); }

 private:
  void stage(const char* name) {
    if (options_.stages) device_.begin_stage(name);
  }

  /// Makes the rays and the memory of past frames anew when the camera changes.
  void adapt_to(const RgbdView& frame) {
    const bool needs_rays = frame.xyz == nullptr;
    if (kept_ && camera_ == frame.camera.depth && needs_rays != rays_.x.empty()) return;
    Arena& kept = kept_.emplace(device_);
    camera_ = frame.camera.depth;
    rays_ = needs_rays ? cast_rays(kept, camera_) : PixelRays{};
    past_ = Past::make(kept, CellGrid::over(camera_.width, camera_.height, 1));
    has_last_ = false;
  }

  void queue(const RgbdView& frame, RgbdResult& result) {
    stage("lifting");
    adapt_to(frame);
    result.width = camera_.width;
    result.height = camera_.height;
    result.stages.clear();
    const std::size_t pixels = frame.pixels();
    Arena arena(device_);
    const DepthImage depth = decode_depth(arena, frame, rays_);
    const bool lifts = uses_color(options_) || options_.shapes || options_.height || options_.grid;
    const PixelImage image = lifts ? lift_pixels(arena, frame, depth, uses_color(options_)) : PixelImage{};
    const PixelLabels labels{output(arena, result.part, pixels), output(arena, result.object, pixels),
                             output(arena, result.structure, pixels)};
    const auto features = output(arena, result.features, options_.features ? kPaperFeatures * pixels : 0);
    const StanceHints hints = stance_hints(frame.hints, has_last_ ? &last_hints_ : nullptr);
    const auto stance = label_frame(arena, depth, image, options_, hints, past_, labels, features);
    has_last_ = options_.carry_over;
    last_hints_ = frame.hints;

    stage("results");
    const u32 side = options_.grid ? grid_side(options_.grid_options) : 0;
    const auto heights = output(arena, result.height_m, options_.height ? pixels : 0);
    const auto grid = output(arena, result.grid.cells, std::size_t{side} * side);
    const auto xyz = output(arena, result.xyz, options_.points ? 3 * pixels : 0);
    const auto rgb = output(arena, result.rgb, options_.points ? 3 * image.rgb.size() : 0);
    const auto tally = tally_pixels(arena, depth, labels);
    const Summaries summaries =
        options_.shapes ? summarise_objects(arena, image, labels, stance) : Summaries{};
    if (options_.height) measure_heights(device_, image, stance, heights);
    if (options_.grid)
      map_occupancy(device_, image, labels.structure, stance, options_.grid_options, side, grid);
    if (options_.points) interleave_pixels(device_, image, xyz, rgb);

    const auto bring = [&](auto span, auto* host) {
      if (!span.empty()) fetch(device_, span, host);
    };
    findings_.objects.resize(summaries.objects.size());
    bring(labels.part, result.part.data());
    bring(labels.object, result.object.data());
    bring(labels.structure, result.structure.data());
    bring(features, result.features.data());
    bring(heights, result.height_m.data());
    bring(grid, result.grid.cells.data());
    bring(xyz, result.xyz.data());
    bring(rgb, result.rgb.data());
    bring(stance, &findings_.stance);
    bring(tally.valid_pixels, &findings_.valid_pixels);
    bring(tally.floor_object, &findings_.floor_object);
    bring(summaries.objects, findings_.objects.data());
    bring(summaries.total, &findings_.object_total);
  }

  RgbdOptions options_;
  FrameFindings findings_;
  std::unique_ptr<Device> own_device_;
  Device& device_;
  std::optional<Arena> kept_;
  Intrinsics camera_;
  PixelRays rays_;
  Past past_;
  FrameHints last_hints_;
  bool has_last_ = false;
};

}  // namespace

std::unique_ptr<FrameSegmenter> make_frame_segmenter(Device& device, const RgbdOptions& options) {
  options.validate();
  return std::make_unique<DeviceFrameSegmenter>(device, options);
}

std::unique_ptr<FrameSegmenter> make_frame_segmenter(unsigned which, const RgbdOptions& options) {
  options.validate();
  return std::make_unique<DeviceFrameSegmenter>(which, options);
}

}  // namespace roomcut::ROOMCUT_TARGET
