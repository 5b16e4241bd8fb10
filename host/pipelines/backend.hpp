// The engine's door to the code that is compiled once for each device.
#pragma once

#include <memory>
#include <variant>

#include "host/frame/placement.hpp"
#include "host/frame/sketch.hpp"
#include "roomcut/engine.hpp"

namespace roomcut {

namespace relations {
struct Findings;  // host/graph/findings.hpp
}

using Progress = decltype(EngineOptions::progress);
/// What a stage that is called alone fills.
using StageOutput = std::variant<VoxelCloud*, PointNormals*, Superpoints*, PlaneSet*>;

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual Labels segment(const CloudView& cloud, const Placement& placement, const SegmentOptions& options,
                         const Progress& progress, Report& report) = 0;
  virtual void segment_into(const CloudView& cloud, const Placement& placement, const SegmentOptions& options,
                            const Progress& progress, Report& report, const LabelBuffers& labels) = 0;
  virtual void run_stages(const CloudView& cloud, const Placement& placement, const SegmentOptions& options,
                          const Progress& progress, Report& report, StageOutput output) = 0;
  virtual double spacing_m(const CloudView& cloud, const Placement& placement) = 0;
  virtual Geometry measure(const CloudView& cloud, const Labels& labels) = 0;
  virtual relations::Findings relate(const CloudView& cloud, const Labels& labels, Rules rules) = 0;
  /// See sampling.hpp.
  virtual Buffer<Vec3d> sample(const CloudView& cloud, u32 count) = 0;
  virtual std::vector<Surfel> surfels(const CloudView& cloud, double size) = 0;
};

namespace on_cpu {
std::unique_ptr<Backend> make_backend(unsigned which);
}
namespace on_cuda {
std::unique_ptr<Backend> make_backend(unsigned which);
}

}  // namespace roomcut
