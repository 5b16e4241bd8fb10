#pragma once

#include <array>

#include "cuda/runtime.hpp"
#include "kernels/core/berth.hpp"

namespace roomcut::on_cuda {

/// Pinned memory, and a stream that sends the images ahead to a mirror on the GPU. The outputs come back in
/// the kernels' stream, so that the one wait for the kernels brings them too.
class GpuBerth final : public Berth {
 public:
  explicit GpuBerth(int ordinal);
  ~GpuBerth() override;

  std::byte* reserve(std::size_t image_bytes, std::size_t output_bytes) override;
  void send() override;
  void enter(const Outputs& outputs) override;
  void leave() noexcept override;
  void deliver() override;

  /// The berth that this thread has entered, or null. So a pipeline need not know that it is in a stream.
  static GpuBerth* entered();
  // These queue a copy in the order of `kernels`, whose GPU must be current. False if `host` is not the
  // berth's to serve.
  bool copy_in(const Stream& kernels, void* device, const void* host, std::size_t bytes);
  bool copy_out(const Stream& kernels, void* host, const void* device, std::size_t bytes);

 private:
  struct Parts {
    explicit Parts(int ordinal) : stream(ordinal) {}
    Stream stream;
    Event arrived = make_event(cudaEventDisableTiming);
    Pinned pinned;         ///< the images, and then the outputs
    Stream::Lease mirror;  ///< the images
  };

  int ordinal_;
  std::unique_ptr<Parts> parts_;
  std::size_t room_ = 0, mirror_room_ = 0, image_bytes_ = 0;
  Outputs outputs_;
  std::array<bool, std::tuple_size_v<Outputs>> under_way_{};
};

}  // namespace roomcut::on_cuda
