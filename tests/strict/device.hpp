// The strict device: a CPU that behaves as badly as a GPU may, so that a stage which passes here
// can be trusted there. host/cpu/device.hpp states the contract, and docs/gpu.md lists the checks.
// A kernel's fault is thrown by the wait that runs it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include "cuda/limits.hpp"
#include "kernels/core/stage_clock.hpp"
#include "kernels/core/sums.hpp"
#include "tests/strict/fault.hpp"
#include "tests/strict/group.hpp"
#include "tests/strict/watch.hpp"

namespace roomcut::on_strict {

/// What the work so far would have cost on CUDA.
struct Counts {
  u64 launches = 0;  ///< a scan, a sort or a gemm counts as one
  u64 waits = 0;
  u64 bytes_in = 0;
  u64 bytes_out = 0;
  u64 runs = 0;  ///< of launches with nothing else in the stream between them; see cuda/limits.hpp
  /// A hash of the last run's kernels and their sizes. While it stays the same, so does the graph.
  u64 last_run = 0;
};

/// Of a kernel's launches.
struct KernelCost {
  u64 launches = 0;
  // The most that any launch has done in series, which no number of threads shortens.
  u64 accesses = 0;       ///< of spans, by one element or by one of a group's 32 lanes
  u64 adds = 0;           ///< to one value; see Traffic
  u64 stray_sectors = 0;  ///< of all launches; see Traffic
};

template <class T>
class Adder {
 public:
  explicit Adder(Span<T> totals) : totals_(totals) {}
  void operator()(u32 target, const T& value) const {
    if (target >= totals_.size())
      throw Fault("the target " + std::to_string(target) + " of a sum is out of bounds");
    Watch::running().count_add(totals_.data() + target);
    add_into(totals_.data()[target], value);
  }

 private:
  Span<T> totals_;
};

class Device : public on_cuda::GpuTraits {
 public:
  /// `which` seeds the order in which elements run.
  explicit Device(unsigned which = 0);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  static std::string name() { return "strict"; }
  const Counts& counts() const { return counts_; }
  /// By stage and kernel, up to the last wait.
  const std::map<std::string, KernelCost>& kernel_costs() const;
  /// Adds and sectors are counted only from here on, since that is slow.
  void count_traffic() { counts_traffic_ = true; }
  /// The processor time that the device's one thread has spent outside its calls: what no GPU shortens.
  double host_seconds() const;

  void* allocate(std::size_t bytes);
  void release(void* block) noexcept;

  void copy_in(void* device, const void* host, std::size_t bytes);
  void copy_out(void* host, const void* device, std::size_t bytes);
  void wait();
  void abandon() noexcept;

  void begin_stage(const char* stage);
  std::vector<Lap> finish_stages();

  template <class Kernel>
  void for_each(Count count, const Kernel& kernel) {
    launch(checked<Kernel>(), count, Lanes::kOneEach, {}, kernel);
  }
  template <class Kernel>
  void for_each_group(Count count, const Kernel& kernel) {
    launch_groups(checked<Kernel>(), count, kernel);
  }
  template <class T, class Kernel>
  void sum_by(Count count, Span<T> totals, const Kernel& kernel) {
    launch(checked<Kernel>(), count, Lanes::kOneEach, std::as_bytes(std::span(totals.data(), totals.size())),
           [kernel, add = Adder<T>(totals)](u32 i) { kernel(i, add); });
  }

  void exclusive_scan(Span<u32> values);
  void sort_pairs(Span<u64> keys, Span<u32> values, u32 key_bits);
  void gemm(Count rows, u32 depth, Span<const float> a, Span<const float> b, Span<float> products);

 private:
  struct Machine;
  enum class Lanes : u8 { kOneEach, kAWarpEach };

  template <class Kernel>
  static const std::type_info& checked() {
    static_assert(std::is_trivially_copyable_v<Kernel>,
                  "a kernel reaches a GPU as bytes; capture spans and numbers");
    static_assert(sizeof(Kernel) <= on_cuda::kMaxCaptureBytes, "a kernel captures too much for a GPU");
    return typeid(Kernel);
  }

  void launch(const std::type_info& kernel, Count count, Lanes lanes, std::span<const std::byte> totals,
              std::function<void(u32)> element);
  void launch_groups(const std::type_info& kernel, Count count, std::function<void(Group&, u32)> body);
  void queue(std::string name, std::function<void()> work);
  void queue_launch(std::string name, u64 size, std::function<void()> work);
  std::string in_stage(std::string name) const;

  std::unique_ptr<Machine> machine_;
  Counts counts_;
  Counts at_last_wait_;
  u64 run_length_ = 0;
  const char* stage_ = nullptr;
  bool counts_traffic_ = false;
};

}  // namespace roomcut::on_strict
