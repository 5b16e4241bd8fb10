// The C++ side of speed.py, which workers.py describes. usage: roomcut_calls DEVICE THREADS
#include <algorithm>
#include <chrono>
#include <cstring>
#include <ctime>
#include <functional>
#include <iostream>
#include <optional>
#include <string>

#include "host/cpu/device.hpp"
#include "kernels/core/math.hpp"
#include "roomcut/batch.hpp"
#include "roomcut/eval.hpp"
#include "roomcut/floor.hpp"
#include "roomcut/graph_files.hpp"
#include "roomcut/stream.hpp"
#include "roomcut/superpoints.hpp"
#include "roomcut/write.hpp"

namespace roomcut {
namespace {

using Path = std::filesystem::path;
using Work = std::function<void()>;

/// A mapped file costs nothing until it is looked at.
template <class T>
double sum_of_x(const CloudView& cloud) {
  double sum = 0;
  for (std::size_t i = 0; i < cloud.size; ++i) {
    T x = 0;
    std::memcpy(&x, static_cast<const char*>(cloud.xyz) + (i * cloud.xyz_stride), sizeof x);
    sum += x;
  }
  return sum;
}

class Calls {
 public:
  explicit Calls(const EngineOptions& options) : options_(options), engine_(options) {}

  void time(const std::string& call, const Path& input, const Path& output) {
    sum_ = 0;
    const Work work = prepare(call, input, output);
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    work();
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
    std::cout << wall.count() << ' ' << static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC << ' '
              << std::to_string(sum_) << '\n';
  }

 private:
  Work prepare(const std::string& call, const Path& input, const Path& output) {
    if (call == "read") return [&] { read(input); };
    if (call == "sort") return prepare_sort(std::stoul(input));
    if (call == "frame") return prepare_frame(input);
    if (call == "rgbd") return [&] { stream(input); };
    if (call == "floor") return prepare_photos(input);
    if (call == "batch")
      return [&] { Batch(segment_task({{input}, {output}, {"npy"}, {}, {}, options_})).run(); };
    if (call == "eval" || call == "boundaries") {
      return [&] {
        EvalOptions options;
        options.superpoints = call == "boundaries";
        options.threads = options_.threads;
        evaluate(output, {Path(input).replace_extension(".truth.npy")}, options);
      };
    }
    return prepare_scan(call, input, output);
  }

  Work prepare_scan(const std::string& call, const Path& input, const Path& output) {
    if (std::exchange(scan_, input) != input) {
      cloud_ = read_cloud(input, options_.threads);
      labels_ = engine_.segment(cloud_->view());
    }
    const Cloud& cloud = *cloud_;
    if (call == "segment") return [&] { engine_.segment(cloud.view()); };
    if (call == "slices") return [&] { engine_.segment(cloud.view(), {.method = Method::kSlices}); };
    if (call == "superpoints") return [&] { write_superpoints(output, engine_.superpoints(cloud.view())); };
    if (call == "measure") return [&] { engine_.measure(cloud.view(), labels_); };
    if (call == "write") return [&] { write_labels(output, cloud, labels_, options_.threads); };
    if (call == "split") return [&] { write_objects(output, cloud, labels_, {"ply"}, options_.threads); };
    if (call != "graph") throw std::invalid_argument("there is no call " + call);
    return
        [&] { write_graph(output, cloud, labels_, engine_.relate(cloud.view(), labels_), options_.threads); };
  }

  void read(const Path& input) {
    const Cloud cloud = read_cloud(input, options_.threads);
    const CloudView view = cloud.view();
    sum_ = view.precision == Precision::kFloat32 ? sum_of_x<float>(view) : sum_of_x<double>(view);
  }

  /// Of random 32-bit keys, each with its index. The first sort only warms the memory.
  Work prepare_sort(std::size_t count) const {
    const auto device = std::make_shared<on_cpu::Device>(options_.threads);
    const auto keys = std::make_shared<Buffer<u64>>(count);
    const auto values = std::make_shared<Buffer<u32>>(count);
    const auto sort = [=](u32 bits) {
      device->sort_pairs({keys->data(), count}, {values->data(), count}, bits);
    };
    for (u32 i = 0; i < count; ++i) (*keys)[(*values)[i] = i] = scrambled(i);
    sort(8);
    for (u32 i = 0; i < count; ++i) (*keys)[i] = scrambled(i);
    return [=] { sort(32); };
  }

  Work prepare_frame(const Path& recording) {
    if (std::exchange(recording_, recording) != recording) {
      frames_ = FrameSource::of_recording(recording);
      frame_ = frames_->next()->view;
      single_ = engine_.open_stream({.rgbd{.carry_over = false}, .capacity = 1});
    }
    return [this] {
      single_->push(frame_);
      single_->pop(result_);
    };
  }

  void stream(const Path& recording) {
    auto frames = FrameSource::of_recording(recording, {.threads = options_.threads});
    FrameStream stream = engine_.open_stream({});
    while (const SourceFrame* frame = frames.next()) {
      stream.push(frame->view);
      if (stream.full()) stream.pop(result_);
    }
    stream.close();
    while (stream.pop(result_)) {
    }
  }

  Work prepare_photos(const Path& folder) {
    if (!finder_) finder_ = engine_.open_floor_finder({});
    return [&] {
      for (const auto& file : std::filesystem::directory_iterator(folder))
        finder_->find(read_photo(file).view());
    };
  }

  EngineOptions options_;
  Engine engine_;
  double sum_ = 0;
  Path scan_, recording_;  ///< those that are held
  std::optional<Cloud> cloud_;
  Labels labels_;
  std::optional<FrameSource> frames_;
  RgbdView frame_;
  std::optional<FrameStream> single_;
  StreamResult result_;
  std::optional<FloorFinder> finder_;
};

}  // namespace
}  // namespace roomcut

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: roomcut_calls DEVICE THREADS");
  roomcut::Calls calls({argv[1], static_cast<unsigned>(std::stoul(argv[2])), {}});
  for (std::string call, input, output;
       std::getline(std::cin, call) && std::getline(std::cin, input) && std::getline(std::cin, output);)
    calls.time(call, input, output);
} catch (const std::exception& error) {
  std::cerr << "roomcut_calls: " << error.what() << '\n';
  return 1;
}
