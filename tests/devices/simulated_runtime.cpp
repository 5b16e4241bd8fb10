#include "tests/devices/simulated_runtime.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <iterator>
#include <list>
#include <memory>
#include <utility>

roomcut::on_cuda::SimulatedRuntime& roomcut::on_cuda::simulated() {
  static SimulatedRuntime runtime;
  return runtime;
}

using roomcut::on_cuda::simulated;
using roomcut::on_cuda::SimulatedArgument;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
namespace {

/// A stream's work, which its events may outlive.
struct Steps {
  std::deque<std::function<void()>> queued;
  std::size_t done = 0;

  std::size_t end() const { return done + queued.size(); }
  void run_until(std::size_t count) {
    for (; done < count; ++done, ++simulated().steps_done) {
      queued.front()();
      queued.pop_front();
    }
  }
  void wait_until(std::size_t count) {
    simulated().waits += done < count ? 1 : 0;
    run_until(count);
  }
};

}  // namespace

struct CUstream_st {
  std::shared_ptr<Steps> steps = std::make_shared<Steps>();
};
struct CUgraphNode_st {
  explicit CUgraphNode_st(const cudaKernelNodeParams& kernel)
      : entry(reinterpret_cast<void (*)(SimulatedArgument)>(kernel.func)), blocks(kernel.gridDim.x) {
    std::memcpy(&argument, kernel.kernelParams[0], sizeof argument);
  }
  void operator()() const {
    for (unsigned block = 0; block < blocks; ++block) entry(argument);
  }

  void (*entry)(SimulatedArgument);
  unsigned blocks;
  SimulatedArgument argument{};
};
struct CUgraph_st {
  std::list<CUgraphNode_st> order;  ///< a node runs as early as its dependency allows
};
struct CUgraphExec_st {
  std::vector<std::pair<const CUgraphNode_st*, CUgraphNode_st>>
      nodes;  ///< the original, and the copy that runs
};
struct CUmemPoolHandle_st {};
struct CUevent_st {
  std::shared_ptr<Steps> stream = std::make_shared<Steps>();
  std::size_t steps = 0;
};

namespace {

template <class Work>
cudaError_t unless_failing(const Work& work) {
  if (simulated().calls_until_failure-- == 0) return cudaErrorUnknown;
  work();
  return cudaSuccess;
}

template <class Work>
cudaError_t on_stream(const Work& work) {
  simulated().used_from_another_gpu |= simulated().current_gpu != simulated().stream_gpu;
  return unless_failing(work);
}

template <class T>
cudaError_t create(T** handle) {
  return on_stream([&] {
    *handle = new T;
    ++simulated().handles;
  });
}

template <class T>
cudaError_t destroy(T* handle) {
  delete handle;
  --simulated().handles;
  return cudaSuccess;
}

void* add_block(std::size_t size, cudaMemoryType type) {
  ++simulated().allocations;
  std::vector<std::byte> bytes(size);
  void* const start = bytes.data();
  simulated().blocks[start] = {std::move(bytes), type};
  return start;
}

cudaMemoryType type_of(const void* start, std::size_t size) {
  const auto after = simulated().blocks.upper_bound(start);
  if (after == simulated().blocks.begin()) return cudaMemoryTypeUnregistered;
  const auto& [bytes, type] = std::prev(after)->second;
  return static_cast<const std::byte*>(start) + size <= bytes.data() + bytes.size()
             ? type
             : cudaMemoryTypeUnregistered;
}

}  // namespace

const char* cudaGetErrorString(cudaError_t) { return "simulated failure"; }
const char* cudaGetErrorName(cudaError_t) { return "cudaErrorUnknown"; }
cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaDriverGetVersion(int* version) {
  return unless_failing([&] { *version = simulated().driver_version; });
}
cudaError_t cudaGetDeviceCount(int* count) {
  if (simulated().driver_version < CUDART_VERSION) return cudaErrorInsufficientDriver;
  *count = static_cast<int>(simulated().capabilities.size());
  return *count == 0 ? cudaErrorNoDevice : cudaSuccess;
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  return unless_failing([&] {
    properties->major = simulated().capabilities.at(ordinal) / 10;
    properties->minor = simulated().capabilities.at(ordinal) % 10;
    properties->memoryPoolsSupported = 1;
  });
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr, int) {
  return unless_failing([&] { *value = cudaComputeModeDefault; });
}
cudaError_t cudaGetDevice(int* ordinal) {
  *ordinal = simulated().current_gpu;
  return cudaSuccess;
}
cudaError_t cudaSetDevice(int ordinal) {
  if (std::cmp_greater_equal(ordinal, simulated().capabilities.size())) return cudaErrorInvalidDevice;
  simulated().current_gpu = ordinal;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  simulated().stream_gpu = simulated().current_gpu;
  return create(stream);
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  stream->steps->run_until(stream->steps->end());  // which goes on without the host
  return destroy(stream);
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  // A real wait fails only once the GPU has stopped working.
  stream->steps->wait_until(stream->steps->end());
  return on_stream([] {});
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return create(event); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return on_stream([&] { *event = {stream->steps, stream->steps->end()}; });
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return on_stream(
      [&] { stream->steps->queued.emplace_back([then = *event] { then.stream->run_until(then.steps); }); });
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return on_stream([&] { event->stream->wait_until(event->steps); });
}
/// Each step of the stream takes a millisecond.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (end->steps > end->stream->done) return cudaErrorNotReady;
  return on_stream([&] { *milliseconds = static_cast<float>(end->steps - start->steps); });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) { return create(pool); }
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) { return destroy(pool); }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) {
  return on_stream([] {});
}
cudaError_t cudaMallocFromPoolAsync(void** block, std::size_t size, cudaMemPool_t, cudaStream_t) {
  return on_stream([&] { *block = add_block(size, cudaMemoryTypeDevice); });
}
cudaError_t cudaFreeAsync(void* block, cudaStream_t stream) {
  stream->steps->queued.emplace_back([block] { simulated().blocks.erase(block); });
  return on_stream([] {});
}
cudaError_t cudaHostAlloc(void** block, std::size_t size, unsigned) {
  return unless_failing([&] { *block = add_block(size, cudaMemoryTypeHost); });
}
cudaError_t cudaFreeHost(void* block) {
  simulated().blocks.erase(block);
  return cudaSuccess;
}
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return unless_failing([&] { attributes->type = type_of(pointer, 1); });
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const auto expected = [&](cudaMemcpyKind if_host) {
    return kind == if_host ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
  };
  if (type_of(to, size) != expected(cudaMemcpyDeviceToHost) ||
      type_of(from, size) != expected(cudaMemcpyHostToDevice)) {
    return cudaErrorInvalidValue;  // also for pageable memory, for which the real runtime would wait
  }
  return on_stream([&] {
    stream->steps->queued.emplace_back([=] {
      std::memcpy(to, from, size);
      if (kind == cudaMemcpyHostToDevice) simulated().bytes_to_gpu += size;
      if (kind == cudaMemcpyDeviceToHost) simulated().bytes_to_host += size;
    });
  });
}

cudaError_t cudaLaunchKernel(const void* entry, dim3 grid, dim3 block, void** arguments, std::size_t,
                             cudaStream_t stream) {
  return on_stream([&] {
    ++simulated().kernel_launches;
    stream->steps->queued.emplace_back(
        CUgraphNode_st({const_cast<void*>(entry), grid, block, 0, arguments, nullptr}));
  });
}
cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned) { return create(graph); }
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }
cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* before,
                                   std::size_t count, const cudaKernelNodeParams* kernel) {
  auto place = graph->order.begin();
  if (count != 0) {
    place = std::ranges::find(graph->order, *before, [](CUgraphNode_st& other) { return &other; });
    if (place++ == graph->order.end()) return cudaErrorInvalidValue;
  }
  return on_stream([&] { *node = &*graph->order.emplace(place, *kernel); });
}
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* ready, cudaGraph_t graph, unsigned long long) {
  const cudaError_t status = create(ready);
  if (status != cudaSuccess) return status;
  for (const CUgraphNode_st& node : graph->order) (*ready)->nodes.emplace_back(&node, node);
  return cudaSuccess;
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) { return destroy(ready); }
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* kernel) {
  const auto found = std::ranges::find(ready->nodes, node, [](const auto& pair) { return pair.first; });
  if (found == ready->nodes.end() || node->entry != CUgraphNode_st(*kernel).entry)
    return cudaErrorInvalidValue;
  return on_stream([&] {
    ++simulated().node_updates;
    found->second = CUgraphNode_st(*kernel);
  });
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
  return on_stream([&] {
    ++simulated().graph_launches;
    for (const auto& node : ready->nodes) stream->steps->queued.emplace_back(node.second);
  });
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
