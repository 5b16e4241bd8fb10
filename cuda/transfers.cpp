#include "cuda/transfers.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace roomcut::on_cuda {
namespace {

/// Below this, the host copies the bytes sooner than it waits for the bus.
constexpr std::size_t kLeastDirectBytes = std::size_t{1} << 20;

/// Both ends are looked up, since a program may have registered only a part of an array.
bool can_go_direct(const std::byte* host, std::size_t bytes) {
  return bytes >= kLeastDirectBytes &&
         std::ranges::all_of(std::array{host, host + bytes - 1}, [](const std::byte* end) {
           cudaPointerAttributes attributes{};
           check(cudaPointerGetAttributes(&attributes, end), "looking up a host pointer");
           return attributes.type == cudaMemoryTypeHost;
         });
}

}  // namespace

Transfers::Chunk& Transfers::chunk(std::size_t turn) {
  Chunk& found = ring_[turn % kChunks];
  if (!found.bytes) found = {make_pinned(kChunkBytes), make_event(cudaEventDisableTiming)};
  return found;
}

std::byte* Transfers::settled(std::size_t turn) {
  const Chunk& found = chunk(turn);
  check(cudaEventSynchronize(found.copied.get()), "running kernels and copies");
  return found.bytes.get();
}

void Transfers::upload(std::byte* device, const std::byte* host, std::size_t bytes, bool behind_launches) {
  // The caller may reuse `host` at once, so going direct takes a wait for all that is in the stream.
  if ((!behind_launches || bytes > kUploadBytesWithoutWait) && can_go_direct(host, bytes)) {
    stream_.copy(device, host, bytes, cudaMemcpyHostToDevice);
    stream_.wait();
    uploaded_ = 0;
    return;
  }
  for (std::size_t done = 0; done < bytes;) {
    const std::size_t turn = uploaded_ / kChunkBytes;
    const std::size_t offset = uploaded_ % kChunkBytes;
    const std::size_t piece = std::min(bytes - done, kChunkBytes - offset);
    std::byte* const staged = offset == 0 ? settled(turn) : chunk(turn).bytes.get() + offset;
    std::memcpy(staged, host + done, piece);
    stream_.copy(device + done, staged, piece, cudaMemcpyHostToDevice);
    if (offset + piece == kChunkBytes) stream_.record(chunk(turn).copied);
    uploaded_ += piece;
    done += piece;
  }
}

void Transfers::download(std::byte* host, const std::byte* device, std::size_t bytes) {
  if (can_go_direct(host, bytes)) return stream_.copy(host, device, bytes, cudaMemcpyDeviceToHost);
  if (bytes > kMailboxBytes - mailbox_used_) {
    Stream::Lease aside = stream_.allocate(bytes);
    stream_.copy(aside.get(), device, bytes, cudaMemcpyDeviceToDevice);
    downloads_.push_back({host, bytes, nullptr, std::move(aside)});
    return;
  }
  if (!mailbox_) mailbox_ = make_pinned(kMailboxBytes);
  std::byte* const slot = mailbox_.get() + mailbox_used_;
  stream_.copy(slot, device, bytes, cudaMemcpyDeviceToHost);
  mailbox_used_ += bytes;
  downloads_.push_back({host, bytes, slot, {}});
}

void Transfers::finish() {
  // Emptied even by a failure, and in place, so that a stream's next frame allocates nothing.
  const auto clear = [](std::vector<Download>* list) { list->clear(); };
  const std::unique_ptr<std::vector<Download>, decltype(clear)> downloads(&downloads_);
  stream_.wait();
  uploaded_ = mailbox_used_ = 0;
  for (const Download& download : *downloads) {
    if (download.in_mailbox != nullptr) {
      std::memcpy(download.host, download.in_mailbox, download.bytes);
    } else {
      pump(download);
    }
  }
}

void Transfers::pump(const Download& download) {
  const std::size_t turns = (download.bytes + kChunkBytes - 1) / kChunkBytes;
  const auto piece = [&](std::size_t turn) {
    return std::min(kChunkBytes, download.bytes - turn * kChunkBytes);
  };
  for (std::size_t queued = 0, turn = 0; turn < turns; ++turn) {
    for (; queued < std::min(turns, turn + kChunks); ++queued) {
      const std::byte* const from = download.on_device.get() + queued * kChunkBytes;
      stream_.copy(chunk(queued).bytes.get(), from, piece(queued), cudaMemcpyDeviceToHost);
      stream_.record(chunk(queued).copied);
    }
    std::memcpy(download.host + turn * kChunkBytes, settled(turn), piece(turn));
  }
}

void Transfers::abandon() noexcept {
  downloads_.clear();
  ignore(cudaStreamSynchronize(stream_.get()));
  uploaded_ = mailbox_used_ = 0;
}

}  // namespace roomcut::on_cuda
