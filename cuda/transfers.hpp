// Copies between a GPU and ordinary host memory. The runtime's own wait for the stream and use
// small buffers; these go through pinned memory, with the host's part overlapping the bus's.
#pragma once

#include <array>
#include <vector>

#include "cuda/limits.hpp"
#include "cuda/runtime.hpp"

namespace roomcut::on_cuda {

class Transfers {
 public:
  explicit Transfers(const Stream& stream) : stream_(stream) {}

  /// Has read `host` on return. Waits for launches only beyond kUploadBytesWithoutWait.
  void upload(std::byte* device, const std::byte* host, std::size_t bytes, bool behind_launches);
  /// Sets the bytes aside as they are at this point of the stream, or sends them to a pinned `host`. Never
  /// waits.
  void download(std::byte* host, const std::byte* device, std::size_t bytes);
  /// Waits for the stream, and delivers the downloads that were set aside.
  void finish();
  /// Waits for the stream, and drops those.
  void abandon() noexcept;

 private:
  // Holds the counts and tables that a pipeline reads between stages, so they cost one round trip.
  static constexpr std::size_t kMailboxBytes = std::size_t{2} << 20;

  struct Chunk {
    Pinned bytes;
    Event copied;
  };
  struct Download {
    std::byte* host;
    std::size_t bytes;
    const std::byte* in_mailbox;  ///< null if it did not fit, and lies in `on_device`
    Stream::Lease on_device;
  };

  /// The chunk that is `turn`th in the ring, pinned on first use.
  Chunk& chunk(std::size_t turn);
  /// That chunk's bytes, once the copies queued before its event have ended.
  std::byte* settled(std::size_t turn);
  void pump(const Download& download);

  const Stream& stream_;
  std::array<Chunk, kChunks> ring_;
  std::size_t uploaded_ = 0;  ///< since the last wait
  Pinned mailbox_;
  std::size_t mailbox_used_ = 0;
  std::vector<Download> downloads_;
};

}  // namespace roomcut::on_cuda
