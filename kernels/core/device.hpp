// The device that this translation unit is compiled for.
//
// Every stage is compiled once for each device, into that device's namespace, ROOMCUT_TARGET. The
// device's header defines `Span`, `Count`, `Group`, `Adder` and `Device` there; host/cpu/device.hpp
// states what each member must do. Nothing else differs between devices.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "kernels/core/where.hpp"

#include ROOMCUT_DEVICE_HEADER

namespace roomcut::ROOMCUT_TARGET {

/// A span that a stage only reads.
template <class T>
using View = Span<const T>;

template <class T>
void fill(Device& device, Span<T> span, T value) {
  device.for_each(span.count(), [=] ROOMCUT_KERNEL(u32 i) { span.set(i, value); });
}

/// Owns device memory, and gives it back to the device's pool when it goes. A stage puts its result
/// in the arena that it is given and its working storage in one of its own, so results are plain
/// structs of spans, which a kernel captures by value.
class Arena {
 public:
  explicit Arena(Device& device) : device_(device) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    for (std::size_t i = 0; i < count_; ++i) {
      if (block(i) != nullptr) device_.release(block(i));
    }
  }

  /// Takes over what another arena of this device holds.
  void adopt(Arena& other) {
    for (std::size_t i = 0; i < other.count_; ++i) {
      void*& kept = new_block();
      kept = std::exchange(other.block(i), nullptr);
    }
  }

  Device& device() const { return device_; }

  /// Storage with unspecified contents.
  template <class T>
  Span<T> make(std::size_t size) {
    if (size == 0) return {};
    void*& kept = new_block();
    kept = device_.allocate(size * sizeof(T));
    return {static_cast<T*>(kept), size};
  }

  template <class T>
  Span<T> filled(std::size_t size, T value = T{}) {
    const auto span = make<T>(size);
    fill(device_, span, value);
    return span;
  }

  template <class T>
  Span<T> upload(const std::vector<T>& values) {
    const auto span = make<T>(values.size());
    device_.copy_in(span.data(), values.data(), values.size() * sizeof(T));
    return span;
  }

  /// Host memory as kernels can read it: itself where the device shares the host's memory, else a copy.
  template <class T>
  View<T> borrow(std::span<const T> host) {
    if (Device::kSharesHostMemory) return {host.data(), host.size()};
    const auto span = make<T>(host.size());
    device_.copy_in(span.data(), host.data(), host.size_bytes());
    return span;
  }

  /// Where kernels write what `fetch` then brings to `host`: `host` itself if the device shares it.
  template <class T>
  Span<T> stand_in(std::span<T> host) {
    return Device::kSharesHostMemory ? Span<T>(host.data(), host.size()) : make<T>(host.size());
  }

 private:
  // An arena of no more blocks than this asks the heap for nothing, which a stream of frames relies on.
  static constexpr u32 kBlocksInPlace = 96;

  void*& block(std::size_t i) {
    return i < kBlocksInPlace ? first_blocks_[static_cast<u32>(i)] : more_blocks_[i - kBlocksInPlace];
  }
  void*& new_block() {
    if (count_ >= kBlocksInPlace) more_blocks_.emplace_back();
    return block(count_++);
  }

  Device& device_;
  std::size_t count_ = 0;
  Array<void*, kBlocksInPlace> first_blocks_{};
  std::vector<void*> more_blocks_;
};

/// Queues a copy to `host`, which holds the values after the next wait.
template <class T>
void fetch(Device& device, Span<T> span, std::remove_const_t<T>* host) {
  device.copy_out(host, span.data(), span.size() * sizeof(T));
}

/// The span's values. Costs one host wait, which also completes earlier fetches.
template <class T>
std::vector<std::remove_const_t<T>> download(Device& device, Span<T> span) {
  std::vector<std::remove_const_t<T>> values(span.size());
  fetch(device, span, values.data());
  device.wait();
  return values;
}

/// The span's last value. Costs one host wait.
template <class T>
std::remove_const_t<T> download_last(Device& device, Span<T> span) {
  return download(device, span.slice(span.size() - 1, 1)).front();
}

}  // namespace roomcut::ROOMCUT_TARGET
