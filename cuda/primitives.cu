// CUB's scan and sort, which are slow to compile and so share one file. Neither waits for the stream.
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "cuda/device.cuh"

namespace roomcut::on_cuda {
namespace {

/// A CUB algorithm is called once to say how much storage it needs, and again to run.
template <class Algorithm>
void run_cub(const Stream& stream, const char* doing, const Algorithm& algorithm) {
  // CUB reports the thread's last error as its own, and the caller may have left a harmless one.
  cudaGetLastError();
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes), doing);
  const Stream::Lease storage = stream.allocate(bytes);
  check(algorithm(storage.get(), bytes), doing);
}

template <class T>
void copy_back(const Stream& stream, Span<T> span, const T* sorted) {
  if (sorted != span.data())
    stream.copy(span.data(), sorted, span.size() * sizeof(T), cudaMemcpyDeviceToDevice);
}

constexpr u32 kTileItems = 8;  // of a thread
constexpr u32 kTile = kTileItems * kBlockThreads;
static_assert(kLongestScanInRun <= kTile * kTile, "the tiles' sums must fit one tile");

/// A scan in two launches of our own, which unlike those of cub::DeviceScan can be part of a run.
struct TiledScan {
  u32* values;
  u32* sums;  ///< of each tile
  std::size_t size;

  __device__ u32* tile() const { return values + blockIdx.x * kTile; }
  __device__ int tile_size() const { return min(static_cast<int>(size - blockIdx.x * kTile), int{kTile}); }
};

__global__ void __launch_bounds__(kBlockThreads) sum_tiles(const TiledScan job) {
  using Reduce = cub::BlockReduce<u32, kBlockThreads>;
  __shared__ Reduce::TempStorage storage;
  u32 items[kTileItems];
  cub::LoadDirectStriped<kBlockThreads>(threadIdx.x, job.tile(), items, job.tile_size(), 0U);
  const u32 sum = Reduce(storage).Sum(items);
  if (threadIdx.x == 0) job.sums[blockIdx.x] = sum;
}

__global__ void __launch_bounds__(kBlockThreads) scan_tiles(const TiledScan job) {
  using Load = cub::BlockLoad<u32, kBlockThreads, kTileItems, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<u32, kBlockThreads>;
  using Store = cub::BlockStore<u32, kBlockThreads, kTileItems, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  // Storage that is used twice would need a barrier.
  __shared__ Load::TempStorage loading;
  __shared__ Scan::TempStorage summing, scanning;
  __shared__ Store::TempStorage storing;
  u32 items[kTileItems];
  u32 before = 0;  // a scan gives its total to every thread, and a reduction only to the first
  cub::LoadDirectStriped<kBlockThreads>(threadIdx.x, job.sums, items, static_cast<int>(blockIdx.x), 0U);
  Scan(summing).ExclusiveSum(items, items, before);
  Load(loading).Load(job.tile(), items, job.tile_size(), 0U);
  Scan(scanning).ExclusiveSum(items, items);
  for (u32& item : items) item += before;
  Store(storing).Store(job.tile(), items, job.tile_size());
}

}  // namespace

void Device::exclusive_scan(Span<u32> values) {
  if (values.empty()) return;
  if (values.size() <= kLongestScanInRun) {
    const u32 tiles = (values.count() + kTile - 1) / kTile;
    const auto give_back = [this](u32* block) { release(block); };
    const std::unique_ptr<u32, decltype(give_back)> sums(static_cast<u32*>(allocate(kTile * sizeof(u32))),
                                                         give_back);
    const TiledScan job{values.data(), sums.get(), values.size()};
    if (tiles > 1) launch(sum_tiles, tiles - 1, job);
    launch(scan_tiles, tiles, job);
    return;
  }
  const CurrentGpu gpu(ordinal());
  const Stream& stream = caught_up();
  run_cub(stream, "scanning", [&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(storage, bytes, values.data(), values.data(), values.count(),
                                         stream.get());
  });
}

void Device::sort_pairs(Span<u64> keys, Span<u32> values, u32 key_bits) {
  if (keys.empty() || key_bits == 0) return;
  const CurrentGpu gpu(ordinal());
  const Stream& stream = caught_up();
  const Stream::Lease spare_keys = stream.allocate(keys.size() * sizeof(u64));
  const Stream::Lease spare_values = stream.allocate(values.size() * sizeof(u32));
  cub::DoubleBuffer<u64> both_keys(keys.data(), reinterpret_cast<u64*>(spare_keys.get()));
  cub::DoubleBuffer<u32> both_values(values.data(), reinterpret_cast<u32*>(spare_values.get()));
  run_cub(stream, "sorting", [&](void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, both_keys, both_values, keys.count(), 0,
                                           static_cast<int>(key_bits), stream.get());
  });
  copy_back(stream, keys, both_keys.Current());
  copy_back(stream, values, both_values.Current());
}

void Device::gemm(Count rows, u32 depth, Span<const float> a, Span<const float> b, Span<float> products) {
  if (rows.capacity == 0 || b.empty()) return;
  const u32 columns = b.count() / depth;
  if (multiply_by_library(rows.capacity, columns, depth, a.data(), b.data(), products.data())) return;
  // The sums are exact, so a machine without cuBLAS gets the same ones.
  for_each(rows, [=] __device__(u32 i) {
    for (std::size_t j = 0; j < columns; ++j) {
      float sum = 0;
      for (std::size_t k = 0; k < depth; ++k) sum += a[std::size_t{i} * depth + k] * b[j * depth + k];
      products.set(std::size_t{i} * columns + j, sum);
    }
  });
}

}  // namespace roomcut::on_cuda
