#include "tests/strict/device.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <tuple>
#include <utility>

#include "tests/strict/host_clock.hpp"
#include "tests/strict/shuffler.hpp"
#include "tests/strict/traffic.hpp"
#include "tests/strict/warp.hpp"

namespace roomcut::on_strict {
namespace {

/// The name of a lambda's type holds that of the function which it stands in.
std::string name_of(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : type.name();
}

constexpr double kLargestExactSum = 1 << 24;

double exact_factor(float value) {
  constexpr float kLargest = 2048;
  if (!(std::abs(value) <= kLargest) || value != std::floor(value))
    throw Fault("gemm is given a value that is not an integer within +-2048");
  return value;
}

}  // namespace

struct Device::Machine {
  struct Step {
    std::string name;
    std::function<void()> work;
    bool releases = false;
  };
  struct Download {
    void* host;
    std::vector<std::byte> bytes;
  };

  explicit Machine(unsigned seed) : shuffler(seed), warp(heap, watch, seed) {}

  /// Runs the queued steps. After a fault only releases still happen.
  void run_steps() {
    std::exception_ptr failure;
    heap.set_accessible(true);
    for (const Step& step : std::exchange(steps, {})) {
      try {
        if (!failure || step.releases) run(step);
      } catch (...) {
        if (!failure) failure = std::current_exception();
      }
      watch.end_launch();
    }
    heap.set_accessible(false);
    const auto arrived = std::exchange(downloads, {});
    if (failure) std::rethrow_exception(failure);
    for (const Download& download : arrived)
      std::memcpy(download.host, download.bytes.data(), download.bytes.size());
  }

  void run(const Step& step) {
    try {
      step.work();
    } catch (const Fault& fault) {
      const std::string element =
          watch.element() == kNone ? "" : ", element " + std::to_string(watch.element());
      throw Fault(fault.what() + ("; in " + step.name) + element);
    }
  }

  /// Checks a primitive's reading of a whole buffer.
  void require_written(std::span<const std::byte> bytes) {
    if (bytes.empty()) return;
    const auto records = heap.find(bytes.data(), bytes.size()).records(bytes.data(), bytes.size());
    if (std::ranges::any_of(records, [](Record record) { return record.written == 0; })) {
      throw Fault("a buffer is read whole but holds memory that nothing has written");
    }
  }

  template <class T>
  std::span<T> written(Span<T> span) {
    const std::span<T> values(span.data(), span.size());
    require_written(std::as_bytes(values));
    return values;
  }

  Heap heap;
  Watch watch{heap};
  Shuffler shuffler;
  Warp warp;
  StageClock clock;
  std::vector<Step> steps;
  std::vector<Download> downloads;
  std::map<std::string, KernelCost> kernel_costs;
  HostClock host;
};

Device::Device(unsigned which) : machine_(std::make_unique<Machine>(which)) {}
Device::~Device() = default;

const std::map<std::string, KernelCost>& Device::kernel_costs() const { return machine_->kernel_costs; }
double Device::host_seconds() const { return machine_->host.seconds(); }

std::string Device::in_stage(std::string name) const {
  if (stage_ != nullptr) name.insert(0, std::string("the stage '") + stage_ + "', ");
  return name;
}

void Device::queue(std::string name, std::function<void()> work) {
  machine_->steps.push_back({in_stage(std::move(name)), std::move(work)});
}

void Device::queue_launch(std::string name, u64 size, std::function<void()> work) {
  const HostClock::Pause pause(machine_->host);
  ++counts_.launches;
  if (run_length_++ % on_cuda::kLongestRun == 0) {
    ++counts_.runs;
    counts_.last_run = 0;
  }
  counts_.last_run = std::hash<std::string>()(std::to_string(counts_.last_run) + name + std::to_string(size));
  queue(std::move(name), std::move(work));
}

void* Device::allocate(std::size_t bytes) {
  const HostClock::Pause pause(machine_->host);
  if (bytes > on_cuda::kLargestKeptBlockBytes) run_length_ = 0;
  return machine_->heap.allocate(bytes).data();
}

void Device::release(void* block) noexcept {
  const HostClock::Pause pause(machine_->host);
  queue("release", [this, block] {
    Block& found = machine_->heap.find(block, 0);
    if (found.data() != block) throw Fault("the pointer is not the start of an allocation");
    found.release();
  });
  machine_->steps.back().releases = true;
}

void Device::copy_in(void* device, const void* host, std::size_t bytes) {
  if (bytes == 0) return;
  const HostClock::Pause pause(machine_->host);
  run_length_ = 0;
  counts_.bytes_in += bytes;
  // CUDA's ring of pinned chunks is full, and drains only after the launches ahead of it.
  if (counts_.bytes_in - at_last_wait_.bytes_in > on_cuda::kUploadBytesWithoutWait) {
    if (counts_.launches != at_last_wait_.launches) ++counts_.waits;
    at_last_wait_ = counts_;
  }
  const auto* const from = static_cast<const std::byte*>(host);
  queue("copy_in", [this, device, staged = std::vector(from, from + bytes)] {
    for (Record& record : machine_->heap.find(device, staged.size()).records(device, staged.size())) {
      record.written = 1;
    }
    std::memcpy(device, staged.data(), staged.size());
  });
}

void Device::copy_out(void* host, const void* device, std::size_t bytes) {
  if (bytes == 0) return;
  const HostClock::Pause pause(machine_->host);
  run_length_ = 0;
  counts_.bytes_out += bytes;
  std::memset(host, kPoisonByte, bytes);
  queue("copy_out", [this, host, from = static_cast<const std::byte*>(device), bytes] {
    machine_->heap.find(from, bytes);
    machine_->downloads.push_back({host, {from, from + bytes}});
  });
}

void Device::wait() {
  const HostClock::Pause pause(machine_->host);
  run_length_ = 0;
  ++counts_.waits;
  at_last_wait_ = counts_;
  machine_->run_steps();
}

void Device::abandon() noexcept {
  std::erase_if(machine_->steps, [](const Machine::Step& step) { return !step.releases; });
  machine_->clock = {};
  run_length_ = 0;
  stage_ = nullptr;
}

void Device::begin_stage(const char* stage) {
  stage_ = stage;
  run_length_ = 0;
  queue("begin_stage", [this, stage] { machine_->clock.begin(stage); });
}

std::vector<Lap> Device::finish_stages() {
  stage_ = nullptr;
  wait();
  return machine_->clock.finish();
}

void Device::launch(const std::type_info& kernel, Count count, Lanes lanes, std::span<const std::byte> totals,
                    std::function<void(u32)> element) {
  if (count.capacity == 0) return;
  const HostClock::Pause pause(machine_->host);
  const std::string name = name_of(kernel);
  KernelCost& cost = machine_->kernel_costs[in_stage(name)];
  ++cost.launches;
  queue_launch(name, count.capacity, [this, &cost, count, lanes, totals, element = std::move(element)] {
    Machine& machine = *machine_;
    machine.require_written(totals);
    machine.watch.begin_launch();
    machine.watch.reserve_for_sums(totals);
    // Each GPU thread reads a held count as it starts, so this read races with a change in the launch.
    const u32 size = count.value();
    const u32 elements_a_warp = lanes == Lanes::kOneEach ? Warp::kLanesOfAGpu : 1;
    Traffic traffic(size / elements_a_warp, &machine.warp.scratch());
    if (counts_traffic_) machine.watch.count_into(traffic);
    for (const u32 i : machine.shuffler.order(size)) {
      machine.watch.begin_element(i);
      traffic.begin_lane(i / elements_a_warp, 0);
      element(i);
      cost.accesses = std::max(cost.accesses, machine.watch.accesses());
    }
    cost.adds = std::max(cost.adds, traffic.most_adds());
    cost.stray_sectors += traffic.stray_sectors();
  });
}

void Device::launch_groups(const std::type_info& kernel, Count count, std::function<void(Group&, u32)> body) {
  launch(kernel, count, Lanes::kAWarpEach, {}, [this, body = std::move(body)](u32 i) {
    machine_->warp.run([&](Group& group) { body(group, i); });
  });
}

void Device::exclusive_scan(Span<u32> values) {
  if (values.empty()) return;
  queue_launch("exclusive_scan", values.size(), [this, values] {
    const auto data = machine_->written(values);
    std::exclusive_scan(data.begin(), data.end(), data.begin(), u32{0});
  });
  if (values.size() > on_cuda::kLongestScanInRun) run_length_ = 0;
}

void Device::sort_pairs(Span<u64> keys, Span<u32> values, u32 key_bits) {
  if (keys.size() != values.size()) throw Fault("sort_pairs needs as many values as keys");
  if (key_bits > 64) throw Fault("sort_pairs is given more key bits than a key has");
  if (keys.empty()) return;
  queue_launch("sort_pairs", keys.size(), [this, keys, values, key_bits] {
    const auto key = machine_->written(keys);
    const auto value = machine_->written(values);
    std::vector<std::pair<u64, u32>> pairs(key.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (key_bits < 64 && key[i] >> key_bits != 0) throw Fault("a key is wider than key_bits");
      pairs[i] = {key[i], value[i]};
    }
    std::ranges::stable_sort(pairs, {}, &std::pair<u64, u32>::first);
    for (std::size_t i = 0; i < pairs.size(); ++i) std::tie(key[i], value[i]) = pairs[i];
  });
  run_length_ = 0;
}

void Device::gemm(Count rows, u32 depth, Span<const float> a, Span<const float> b, Span<float> products) {
  if (rows.capacity == 0 || b.empty()) return;
  const std::size_t columns = b.size() / depth;
  if (a.size() < u64{rows.capacity} * depth || products.size() < rows.capacity * columns)
    throw Fault("gemm is given a matrix smaller than its rows need");
  // As a kernel it leaves the rows past the count unwritten, so that reading one is a fault.
  for_each(rows, [=](u32 i) {
    for (std::size_t j = 0; j < columns; ++j) {
      double sum = 0;
      double reach = 0;
      for (std::size_t k = 0; k < depth; ++k) {
        const double term = exact_factor(a[std::size_t{i} * depth + k]) * exact_factor(b[j * depth + k]);
        sum += term;
        reach += std::abs(term);
      }
      if (reach > kLargestExactSum) throw Fault("a sum of gemm may pass 2^24, where floats round");
      products.set(i * columns + j, static_cast<float>(sum));
    }
  });
  run_length_ = 0;
}

}  // namespace roomcut::on_strict
