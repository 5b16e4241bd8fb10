// Parallel passes over records, a cache-sized block at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "host/cpu/thread_pool.hpp"
#include "host/io/output_file.hpp"
#include "roomcut/buffer.hpp"

namespace roomcut::io {

/// Fits a core's second-level cache, and is large enough to repay a system call.
constexpr std::size_t kBlockBytes = std::size_t{256} << 10;

inline std::size_t rows_per_block(std::size_t stride) {
  return std::max<std::size_t>(1, kBlockBytes / stride);
}

/// Calls `task(begin, end)` for each block of `rows` records of `stride` bytes.
template <class Task>
void for_each_block(ThreadPool& pool, std::size_t rows, std::size_t stride, const Task& task) {
  const std::size_t step = rows_per_block(stride);
  pool.run((rows + step - 1) / step, [&](std::size_t i) { task(i * step, std::min(rows, (i + 1) * step)); });
}

/// Larger writes are cached in larger pieces of memory, which a virtual machine may have to fetch from its
/// host first, at ten times the cost.
constexpr std::size_t kWriteBytes = std::size_t{64} << 10;

/// Writes `rows` records without ever holding all of them. `offset_of(row)` is where a record starts in the
/// file (for `rows`, where the last ends), and `fill(begin, end, out)` makes those of one block.
template <class OffsetOf, class Fill>
void write_records(ThreadPool& pool, const OutputFile& file, std::size_t rows, const OffsetOf& offset_of,
                   const Fill& fill) {
  if (rows == 0) return;
  const std::size_t bytes = offset_of(rows) - offset_of(0);
  const std::size_t writers = std::min<std::size_t>(pool.threads(), (bytes + kWriteBytes - 1) / kWriteBytes);
  pool.run(writers, [&](std::size_t writer) {
    // Each write ends on a multiple of the block size, which lets the system cache it in one piece. What its
    // last record has beyond that starts the next.
    Buffer<std::byte> block;
    block.reserve(std::min(bytes, kWriteBytes + (2 * bytes / rows)));
    const std::size_t last = rows * (writer + 1) / writers;
    for (std::size_t row = rows * writer / writers; row < last;) {
      const std::size_t held = block.size();
      const std::size_t at = offset_of(row) - held;
      const std::size_t room = kWriteBytes - (offset_of(row) % kWriteBytes);
      const std::size_t end = std::min(last, row + 1 + (room / (bytes / rows)));
      block.resize(offset_of(end) - at);
      fill(row, end, block.data() + held);
      const std::size_t whole = end == last ? block.size() : std::min(block.size(), held + room);
      file.write_at(at, std::span(block).first(whole));
      block.erase(block.begin(), block.begin() + static_cast<std::ptrdiff_t>(whole));
      row = end;
    }
  });
}

/// Writes what `make(i)` returns for each i below `count`, one behind the other from `at`, and returns their
/// sizes. Only a few are held at a time.
template <class Make>
std::vector<std::size_t> write_pieces(ThreadPool& pool, const OutputFile& file, std::size_t at,
                                      std::size_t count, const Make& make) {
  constexpr std::size_t kPiecesPerThread = 4;  // evens out their times
  std::vector<decltype(make(0))> pieces(kPiecesPerThread * pool.threads());
  std::vector<std::size_t> starts(pieces.size());
  std::vector<std::size_t> sizes;
  while (sizes.size() < count) {
    const std::size_t wave = std::min(pieces.size(), count - sizes.size());
    pool.run(wave, [&](std::size_t i) { pieces[i] = make(sizes.size() + i); });
    for (std::size_t i = 0; i < wave; ++i) at = (starts[i] = at) + sizes.emplace_back(pieces[i].size());
    pool.run(wave, [&](std::size_t i) { file.write_at(starts[i], std::as_bytes(std::span(pieces[i]))); });
  }
  return sizes;
}

}  // namespace roomcut::io
