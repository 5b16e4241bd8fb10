// The CUDA device's limits that the strict device holds stages to as well.
#pragma once

#include <cstddef>

namespace roomcut::on_cuda {

/// Copies pass through a ring of pinned chunks. A chunk takes a few hundred microseconds to fill,
/// which hides the calls that queue it, and pinning the ring delays a cold start by milliseconds.
constexpr std::size_t kChunkBytes = std::size_t{4} << 20;
constexpr std::size_t kChunks = 4;

/// What can be uploaded between two waits without waiting for the work queued ahead of it.
constexpr std::size_t kUploadBytesWithoutWait = (kChunks - 1) * kChunkBytes;

/// Small blocks spread a launch over a few thousand patches across all multiprocessors.
constexpr unsigned kBlockThreads = 128;

/// host/cpu/device.hpp explains these.
struct GpuTraits {
  static constexpr bool kSharesHostMemory = false;
  static constexpr unsigned kStrip = 1;  ///< so that neighbouring lanes read neighbouring values
  static constexpr unsigned kElementsAtOnce = 1U << 17;  ///< about the threads that a large GPU holds
};

// Launches form one run, which can be replayed as a graph, until a copy, a wait, a stage's start, a sort, a
// gemm, or more than one of these comes between them.
constexpr std::size_t kLongestRun = 1024;
constexpr std::size_t kLongestScanInRun = std::size_t{1} << 20;
constexpr std::size_t kLargestKeptBlockBytes = std::size_t{8} << 20;

/// What a kernel may capture: the 4 kB of parameters that every GPU takes, less the launch's own.
constexpr std::size_t kMaxCaptureBytes = 4096 - 64;

}  // namespace roomcut::on_cuda
