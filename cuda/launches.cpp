#include "cuda/launches.hpp"

#include <algorithm>
#include <cstring>

#include "cuda/limits.hpp"

namespace roomcut::on_cuda {
namespace {

/// Launching a graph costs about as much as launching two or three kernels.
constexpr std::size_t kShortestGraph = 4;
/// A scan has about fifty runs, and other settings or scans may take other ways through the stages.
constexpr std::size_t kMostGraphs = 512;

}  // namespace

void Launches::add(const void* entry, u32 blocks, std::span<const std::byte> argument) {
  held_.arguments.insert(held_.arguments.end(), argument.begin(), argument.end());
  held_.calls.push_back({blocks, held_.arguments.size() - argument.size(), argument.size()});
  held_.entries.push_back(entry);
}

void Launches::drop() noexcept {
  held_.entries.clear();
  held_.calls.clear();
  held_.arguments.clear();
}

void Launches::send() {
  const auto clear = [](Launches* self) { self->drop(); };
  const std::unique_ptr<Launches, decltype(clear)> emptied(this);
  if (held() < kShortestGraph) return launch_each();
  const auto known = graphs_.find(held_.entries);
  if (known == graphs_.end()) {
    // Building a graph costs more than one run saves, and most programs cut one scan.
    if (graphs_.size() == kMostGraphs) graphs_.clear();
    graphs_.try_emplace(held_.entries);
    return launch_each();
  }
  Graph& graph = known->second;
  if (graph.ready) {
    update(graph);
  } else {
    graph = build();
  }
  check(cudaGraphLaunch(graph.ready.get(), stream_.get()), "launching a graph");
}

/// Every call that takes these parameters has copied the argument when it returns.
template <class Use>
void Launches::describe(std::size_t i, const Use& use) {
  void* argument = held_.argument(i).data();
  cudaKernelNodeParams kernel{};
  kernel.func = const_cast<void*>(held_.entries[i]);
  kernel.gridDim = dim3(held_.calls[i].blocks);
  kernel.blockDim = dim3(kBlockThreads);
  kernel.kernelParams = &argument;
  use(kernel);
}

void Launches::launch_each() {
  for (std::size_t i = 0; i < held(); ++i) {
    describe(i, [&](const cudaKernelNodeParams& kernel) {
      check(cudaLaunchKernel(held_.entries[i], kernel.gridDim, kernel.blockDim, kernel.kernelParams, 0,
                             stream_.get()),
            "launching a kernel");
    });
  }
}

Launches::Graph Launches::build() {
  constexpr const char* kDoing = "building a graph";
  cudaGraph_t chain = nullptr;
  check(cudaGraphCreate(&chain, 0), kDoing);
  Graph graph{Owned<cudaGraph_t>(chain), {}, std::vector<cudaGraphNode_t>(held()), held_};
  for (std::size_t i = 0; i < held(); ++i) {
    const cudaGraphNode_t* const before = i == 0 ? nullptr : &graph.nodes[i - 1];
    describe(i, [&](const cudaKernelNodeParams& kernel) {
      check(cudaGraphAddKernelNode(&graph.nodes[i], chain, before, i == 0 ? 0 : 1, &kernel), kDoing);
    });
  }
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, chain, 0), kDoing);
  graph.ready.reset(ready);
  return graph;
}

// Launches of the graph that are already queued keep their arguments.
void Launches::update(Graph& graph) {
  for (std::size_t i = 0; i < held(); ++i) {
    const auto wanted = held_.argument(i);
    const auto loaded = graph.loaded.argument(i);
    u32& blocks = graph.loaded.calls[i].blocks;
    if (blocks == held_.calls[i].blocks && std::memcmp(wanted.data(), loaded.data(), wanted.size()) == 0)
      continue;
    describe(i, [&](const cudaKernelNodeParams& kernel) {
      check(cudaGraphExecKernelNodeSetParams(graph.ready.get(), graph.nodes[i], &kernel), "updating a graph");
    });
    blocks = held_.calls[i].blocks;
    std::ranges::copy(wanted, loaded.begin());
  }
}

}  // namespace roomcut::on_cuda
