// Kernel launches, held back until the stream is needed for something else, so that a run of them which
// has been seen before can go as one CUDA graph. The graph is built node by node: capturing the stream
// would forbid allocations and waits meanwhile, and would have to be repeated to learn new arguments.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "cuda/runtime.hpp"
#include "kernels/core/types.hpp"

namespace roomcut::on_cuda {

class Launches {
 public:
  explicit Launches(const Stream& stream) : stream_(stream) {}

  /// `entry` is a __global__ function with one parameter, and `argument` is copied. Calls no CUDA.
  void add(const void* entry, u32 blocks, std::span<const std::byte> argument);
  std::size_t held() const { return held_.entries.size(); }
  /// Queues what is held in the stream, whose GPU must be current. A failure drops the rest.
  void send();
  void drop() noexcept;

 private:
  using Entries = std::vector<const void*>;

  /// Runs with the same entries have their arguments at the same places.
  struct Run {
    struct Call {
      u32 blocks;
      std::size_t first_byte, bytes;
    };
    std::span<std::byte> argument(std::size_t i) { return {&arguments[calls[i].first_byte], calls[i].bytes}; }

    Entries entries;
    std::vector<Call> calls;
    std::vector<std::byte> arguments;
  };

  struct Graph {
    Owned<cudaGraph_t> chain;  ///< kept, since its nodes name those of `ready`
    Owned<cudaGraphExec_t> ready;
    std::vector<cudaGraphNode_t> nodes;
    Run loaded;  ///< what `ready` would launch
  };

  template <class Use>
  void describe(std::size_t i, const Use& use);
  void launch_each();
  Graph build();
  void update(Graph& graph);

  const Stream& stream_;
  Run held_;
  std::map<Entries, Graph> graphs_;  ///< an empty one for a run that has come only once
};

}  // namespace roomcut::on_cuda
