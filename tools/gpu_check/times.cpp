// Times the work that has a target on a GPU: warm, and from host memory to host memory.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <string>

#include "cuda/runtime.hpp"
#include "roomcut/floor.hpp"
#include "roomcut/stream.hpp"
#include "tools/rooms/render.hpp"
#include "tools/rooms/room.hpp"
#include "tools/rooms/studio.hpp"

namespace roomcut {
namespace {

constexpr const char* kUsage =
    "usage: roomcut_gpu_times DEVICE frame|floor|POINTS SAMPLE\n"
    "  prints the median seconds from pinned and from pageable memory, and writes the points or depths to "
    "SAMPLE\n";

/// Copies of arrays, in the kind of memory that is being timed.
class HostMemory {
 public:
  explicit HostMemory(bool pinned) : pinned_(pinned) {}

  template <class Values>
  auto copy(const Values& values) {
    const auto bytes = std::as_bytes(std::span(values));
    std::byte* const block = pinned_ ? locked_.emplace_back(on_cuda::make_pinned(bytes.size())).get()
                                     : pageable_.emplace_back(bytes.size()).data();
    std::ranges::copy(bytes, block);
    return std::span(reinterpret_cast<typename Values::value_type*>(block), values.size());
  }

 private:
  bool pinned_;
  std::vector<on_cuda::Pinned> locked_;
  std::vector<Buffer<std::byte>> pageable_;
};

template <class Values>
void save(const std::string& path, const Values& values) {
  const auto bytes = std::as_bytes(std::span(values));
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

/// Of the calls within two seconds, after enough of them for graphs to be built.
double median_seconds(const std::function<void(std::size_t turn)>& call) {
  using Clock = std::chrono::steady_clock;
  constexpr std::size_t kWarmCalls = 4;
  std::size_t turn = 0;
  while (turn < kWarmCalls) call(turn++);
  std::vector<double> seconds;
  for (const auto end = Clock::now() + std::chrono::seconds(2); Clock::now() < end;) {
    const auto start = Clock::now();
    call(turn++);
    seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

double time_scan(Engine& engine, HostMemory& memory, std::size_t points, const std::string& sample) {
  const Room room = generate_room({.points = points});
  save(sample, room.xyz);
  const CloudView whole(memory.copy(room.xyz), memory.copy(room.rgb));
  const LabelBuffers labels{memory.copy(room.truth.part), memory.copy(room.truth.object),
                            memory.copy(room.truth.structure)};
  return median_seconds([&](std::size_t turn) {
    // No scan is the one before it, or its graphs would need no new arguments.
    CloudView cloud = whole;
    cloud.size -= turn % 2 * (points / 100);
    engine.segment_into(cloud, {labels.part.first(cloud.size), labels.object.first(cloud.size),
                                labels.structure.first(cloud.size)});
  });
}

double time_frame(Engine& engine, HostMemory& memory, const std::string& sample) {
  const rooms::Scene scene = rooms::make_scene(1);
  std::vector<RgbdView> frames;
  for (const std::uint64_t i : {0, 1}) {
    const auto shot =
        rooms::render(scene, rooms::wander(scene, 1, 1.3, static_cast<double>(i) / 30), {.noise_seed = i});
    save(sample, shot.depth_mm);
    frames.push_back({.camera = shot.view().camera, .depth = memory.copy(shot.depth_mm).data()});
  }
  FrameStream stream = engine.open_stream({.capacity = 1});
  StreamResult result;
  return median_seconds([&](std::size_t turn) {
    stream.push(frames[turn % 2]);
    stream.pop(result);
  });
}

/// A photo's share of a batch.
double time_floor(Engine& engine, HostMemory& memory, std::size_t batch) {
  const rooms::Photograph photo = rooms::Studio(1).photograph(640, 480);
  std::vector<PhotoView> photos(batch);
  for (PhotoView& view : photos) view = {640, 480, memory.copy(photo.rgb).data()};
  std::vector<FloorResult> results(batch);
  FloorFinder finder = engine.open_floor_finder({});
  return median_seconds([&](std::size_t) { finder.find(photos, results); }) / static_cast<double>(batch);
}

void print_times(const std::string& device, const std::string& work, const std::string& sample) {
  const bool on_gpu = device != "cpu";  // as against a rehearsal, which can pin nothing
  Engine engine({.device = device, .threads = 0, .progress = {}});
  for (const bool pinned : {on_gpu, false}) {
    HostMemory memory(pinned);
    fmt::print("{}\n", work == "frame"   ? time_frame(engine, memory, sample)
                       : work == "floor" ? time_floor(engine, memory, on_gpu ? 64 : 2)
                                         : time_scan(engine, memory, std::stoul(work), sample));
  }
}

}  // namespace
}  // namespace roomcut

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::fputs(roomcut::kUsage, stderr);
    return 2;
  }
  roomcut::print_times(argv[1], argv[2], argv[3]);
} catch (const std::exception& error) {
  fmt::print(stderr, "roomcut_gpu_times: {}\n", error.what());
  return 1;
}
