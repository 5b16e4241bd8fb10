#include "host/pipelines/backend.hpp"

#include "host/pipelines/graph_method.hpp"
#include "host/pipelines/measure.hpp"
#include "host/pipelines/relate.hpp"
#include "host/pipelines/sampling.hpp"
#include "host/pipelines/stage_outputs.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

class DeviceBackend final : public Backend {
 public:
  explicit DeviceBackend(unsigned which) : device_(which) {}

  Labels segment(const CloudView& cloud, const Placement& placement, const SegmentOptions& options,
                 const Progress& progress, Report& report) override {
    return or_abandon([&] { return segment_scan(device_, cloud, placement, options, progress, report); });
  }

  void segment_into(const CloudView& cloud, const Placement& placement, const SegmentOptions& options,
                    const Progress& progress, Report& report, const LabelBuffers& labels) override {
    or_abandon([&] { segment_scan_into(device_, cloud, placement, options, progress, report, labels); });
  }

  void run_stages(const CloudView& cloud, const Placement& placement, const SegmentOptions& options,
                  const Progress& progress, Report& report, StageOutput output) override {
    or_abandon([&] { run_stages_for(device_, cloud, placement, options, progress, report, output); });
  }

  Geometry measure(const CloudView& cloud, const Labels& labels) override {
    return or_abandon([&] { return measure_geometry(device_, cloud, labels); });
  }

  relations::Findings relate(const CloudView& cloud, const Labels& labels, Rules rules) override {
    return or_abandon([&] { return find_relations(device_, cloud, labels, rules); });
  }

  double spacing_m(const CloudView& cloud, const Placement& placement) override {
    return or_abandon([&] { return measure_spacing_m(device_, cloud, placement); });
  }

  Buffer<Vec3d> sample(const CloudView& cloud, u32 count) override {
    return or_abandon([&] { return sample_points(device_, cloud, count); });
  }

  std::vector<Surfel> surfels(const CloudView& cloud, double size) override {
    return or_abandon([&] { return find_surfels(device_, cloud, size); });
  }

 private:
  /// A failed job must leave nothing queued, since that may refer to memory that has gone with it.
  template <class Job>
  auto or_abandon(const Job& job) -> decltype(job()) {
    try {
      return job();
    } catch (...) {
      device_.abandon();
      throw;
    }
  }

  Device device_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(unsigned which) { return std::make_unique<DeviceBackend>(which); }

}  // namespace roomcut::ROOMCUT_TARGET
