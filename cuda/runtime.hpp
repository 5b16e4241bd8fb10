// The CUDA runtime with exceptions and owners.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

namespace roomcut::on_cuda {

/// Throws Error unless `status` is success. `doing` completes "the GPU failed while ...".
void check(cudaError_t status, const char* doing);

/// For clean-up, which must not throw: keeps a failure from being blamed on the thread's next call.
void ignore(cudaError_t status) noexcept;

/// Makes a GPU the thread's current one for a scope, and then restores the caller's.
class CurrentGpu {
 public:
  explicit CurrentGpu(int ordinal);
  /// For clean-up, which goes on even if the GPU is lost.
  CurrentGpu(int ordinal, std::nothrow_t /*unused*/) noexcept;
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu();

 private:
  int callers_ = 0;
  bool switched_ = false;
  cudaError_t status_;
};

struct Destroy {
  void operator()(cudaStream_t stream) const noexcept { ignore(cudaStreamDestroy(stream)); }
  void operator()(cudaEvent_t event) const noexcept { ignore(cudaEventDestroy(event)); }
  void operator()(cudaMemPool_t pool) const noexcept { ignore(cudaMemPoolDestroy(pool)); }
  void operator()(cudaGraph_t graph) const noexcept { ignore(cudaGraphDestroy(graph)); }
  /// Its launches that are already queued still run.
  void operator()(cudaGraphExec_t graph) const noexcept { ignore(cudaGraphExecDestroy(graph)); }
  void operator()(std::byte* pinned) const noexcept { ignore(cudaFreeHost(pinned)); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;
using Event = Owned<cudaEvent_t>;
using Pinned = Owned<std::byte*>;

Event make_event(unsigned flags);
Pinned make_pinned(std::size_t bytes);

/// A stream that waits for no other, and a pool that hands out memory in its order and keeps what
/// comes back. Its GPU must be current for every call.
class Stream {
 public:
  struct Release {
    void operator()(std::byte* block) const noexcept { stream->release(block); }
    const Stream* stream;
  };
  using Lease = std::unique_ptr<std::byte, Release>;

  explicit Stream(int ordinal);

  cudaStream_t get() const { return stream_.get(); }

  Lease allocate(std::size_t bytes) const;
  void release(void* block) const noexcept { ignore(cudaFreeAsync(block, get())); }
  /// Only queues the copy, provided that host memory is pinned.
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const;
  void record(const Event& event) const;
  /// Holds back what is queued from here on until the event's last record has passed. The host goes on.
  void follow(const Event& event) const;
  void wait() const;

 private:
  Owned<cudaMemPool_t> pool_;
  Owned<cudaStream_t> stream_;
};

}  // namespace roomcut::on_cuda
