// Prints what a piece of work would cost on a GPU, as the strict device counts it. docs/gpu.md explains.
#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "host/frame/choice.hpp"
#include "host/pipelines/floor_method.hpp"
#include "host/pipelines/frame_method.hpp"
#include "host/pipelines/measure.hpp"
#include "host/pipelines/relate.hpp"
#include "host/pipelines/segmentation.hpp"
#include "roomcut/io.hpp"
#include "tools/rooms/room.hpp"
#include "tools/rooms/studio.hpp"

namespace roomcut::on_strict {
namespace {

constexpr const char* kUsage =
    "usage: roomcut_gpu_costs segment|slices|graph [SCAN]   with no SCAN, a generated room of 2M points\n"
    "       roomcut_gpu_costs frame|paper-frame|floor       at 640 x 480\n";

/// What each stage has added to a device's counts.
class Ledger {
 public:
  explicit Ledger(const Device& device) : device_(device) {}

  void begin(std::string_view stage) { rows_.push_back({stage, device_.counts(), device_.host_seconds()}); }
  void end() { begin(""); }
  void print() const {
    fmt::print("stage        launches  runs waits     bytes in    bytes out  host ms\n");
    for (std::size_t i = 0; i + 1 < rows_.size(); ++i) print(rows_[i].stage, i, i + 1);
    print("all", 0, rows_.size() - 1);
  }

 private:
  struct Row {
    std::string_view stage;
    Counts counts;
    double host_seconds;
  };

  void print(std::string_view title, std::size_t from, std::size_t to) const {
    const auto added = [&](u64 Counts::* count) {
      return rows_[to].counts.*count - rows_[from].counts.*count;
    };
    fmt::print("{:12} {:8} {:5} {:5} {:12} {:12} {:8.2f}\n", title, added(&Counts::launches),
               added(&Counts::runs), added(&Counts::waits), added(&Counts::bytes_in),
               added(&Counts::bytes_out), 1000 * (rows_[to].host_seconds - rows_[from].host_seconds));
  }

  const Device& device_;
  std::vector<Row> rows_;
};

/// Without namespaces and parameters.
std::string shortened(std::string name) {
  for (const std::string_view noise : {"the stage ", "roomcut::", "on_strict::", "(anonymous namespace)::"}) {
    while (name.find(noise) != std::string::npos) name.erase(name.find(noise), noise.size());
  }
  std::string kept;
  int depth = 0;
  for (const char letter : name) {
    depth += letter == '(' ? 1 : 0;
    if (depth == 0) kept += letter;
    depth -= letter == ')' ? 1 : 0;
  }
  return kept;
}

void print_dearest(const Device& device, const char* title, u64 KernelCost::* cost) {
  constexpr std::size_t kShown = 12;
  std::vector<std::pair<u64, std::string>> kernels;
  for (const auto& [name, costs] : device.kernel_costs()) kernels.emplace_back(costs.*cost, shortened(name));
  std::ranges::sort(kernels, std::greater());
  kernels.resize(std::min(kernels.size(), kShown));
  fmt::print("\n{}\n", title);
  for (const auto& [amount, name] : kernels) fmt::print("{:9}  {:.140}\n", amount, name);
}

void run_scan(Device& device, Ledger& ledger, std::string_view work, const CloudView& cloud) {
  const SegmentOptions options{.method = work == "slices" ? Method::kSlices : Method::kGraph};
  const auto cpu = on_cpu::make_backend(1);
  const Placement placement = place_scan(*cpu, *cpu, cloud, options);
  Report report;
  Labels labels = cpu->segment(cloud, placement, options, {}, report);  // so that the host's code is warm
  if (work == "graph") {
    ledger.begin("shapes");
    measure_geometry(device, cloud, labels);
    ledger.begin("relations");
    find_relations(device, cloud, labels, options.rules);
    return ledger.end();
  }
  ledger.begin("frame");
  place_scan(*cpu, *cpu, cloud, options);
  segment_scan_into(device, cloud, placement, options,
                    [&](std::string_view stage, double) { ledger.begin(stage); }, report,
                    {labels.part, labels.object, labels.structure});
  ledger.end();
}

void run_frame(Device& device, Ledger& ledger, Rules rules) {
  const rooms::Scene scene = rooms::make_scene(3);
  const rooms::Shot shot = rooms::render(scene, rooms::wander(scene, 0, 1.2, 0), {});
  const auto segmenter = make_frame_segmenter(device, {.rules = rules});
  RgbdResult result;
  for (const char* const frame : {"first frame", "next frame"}) {
    ledger.begin(frame);
    segmenter->label(shot.view(), result);
  }
  ledger.end();
}

/// Stands in for libtorch: it is ever surer of floor towards the picture's foot.
class Ramp final : public FloorNetwork {
 public:
  bool on_gpu() override { return false; }
  net::Size input_size(net::Size /*picture*/) override { return {320, 240}; }
  void reset() override {}
  void run(const net::Batch& batch, bool /*is_video*/) override {
    const std::size_t pixels = batch.size.pixels();
    for (std::size_t i = 0; i < pixels; ++i) batch.probability[i] = static_cast<float>(i) / pixels;
  }
};

void run_floor(Device& device, Ledger& ledger) {
  const rooms::Photograph photograph = rooms::Studio(1).photograph(640, 480);
  const PhotoView photo{640, 480, photograph.rgb.data()};
  FloorResult result;
  Ramp network;
  ledger.begin("photo");
  find_floors(device, nullptr, network, network.input_size({}), false, {}, std::array{&photo},
              std::array{&result});
  ledger.end();
}

/// False if there is no such work.
bool print_costs(std::string_view work, const char* scan) {
  Device device;
  device.count_traffic();
  Ledger ledger(device);
  if (work == "frame" || work == "paper-frame") {
    run_frame(device, ledger, work == "frame" ? Rules::kDefault : Rules::kPaper);
  } else if (work == "floor") {
    run_floor(device, ledger);
  } else if (work != "segment" && work != "slices" && work != "graph") {
    return false;
  } else if (scan != nullptr) {
    run_scan(device, ledger, work, read_cloud(scan).view());
  } else {
    run_scan(device, ledger, work, generate_room({.points = 2'000'000}).view());
  }
  ledger.print();
  print_dearest(device, "The most accesses by one thread", &KernelCost::accesses);
  print_dearest(device, "The most adds to one value, after folding", &KernelCost::adds);
  print_dearest(device, "Stray sectors", &KernelCost::stray_sectors);
  return true;
}

}  // namespace
}  // namespace roomcut::on_strict

int main(int argc, char** argv) try {
  if ((argc == 2 || argc == 3) && roomcut::on_strict::print_costs(argv[1], argv[2])) return 0;
  std::fputs(roomcut::on_strict::kUsage, stderr);
  return 2;
} catch (const std::exception& error) {
  fmt::print(stderr, "roomcut_gpu_costs: {}\n", error.what());
  return 1;
}
