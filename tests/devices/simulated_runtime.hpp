// A stand-in for the CUDA runtime, under the half of the CUDA device that has no kernels. Its streams
// are as lazy as the documentation allows: a copy happens only once something waits for it.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <map>
#include <vector>

namespace roomcut::on_cuda {

/// The one kind of argument that a simulated launch takes. Its entry is a host function, called for each
/// block.
struct SimulatedArgument {
  unsigned* value;
  std::size_t term;
};

struct SimulatedRuntime {
  int driver_version = CUDART_VERSION;
  std::vector<int> capabilities;  ///< one for each GPU, as in Architectures
  int current_gpu = 0;
  /// How many more calls succeed before one fails; negative for all of them.
  int calls_until_failure = -1;

  int waits = 0;    ///< those that found work in a stream
  int handles = 0;  ///< streams, pools, events and graphs that are alive
  int stream_gpu = 0;
  bool used_from_another_gpu = false;

  struct Block {
    std::vector<std::byte> bytes;
    cudaMemoryType type;
  };
  std::map<const void*, Block> blocks;
  int allocations = 0;         ///< of pinned and of device memory
  std::size_t steps_done = 0;  ///< in all streams
  int kernel_launches = 0, graph_launches = 0, node_updates = 0;
  std::size_t bytes_to_gpu = 0, bytes_to_host = 0;  ///< that have crossed the bus
};

SimulatedRuntime& simulated();

}  // namespace roomcut::on_cuda
