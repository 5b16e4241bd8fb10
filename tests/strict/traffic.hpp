// What a launch's accesses would cost the memory of a GPU, where the lanes of a warp make theirs together.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <unordered_set>

#include "kernels/core/types.hpp"

namespace roomcut::on_strict {

/// Lanes run one after another here. So the nth accesses to one allocation, by the lanes of one step of one
/// warp, are taken for one request. Where lanes branch apart, that overstates the cost.
class Traffic {
 public:
  /// `on_chip` is the allocation that stands for shared memory.
  Traffic(u32 warps, const void* on_chip) : stride_(warps / kSampledWarps | 1), on_chip_(on_chip) {}

  void begin_lane(u32 warp, u64 step);
  void access(const void* allocation, const void* at, std::size_t bytes);
  void add(const void* at);

  /// The 32-byte sectors that requests touch beyond those that their bytes would fill.
  u64 stray_sectors() const;
  /// The most adds to one value, where those that a warp folds count as one.
  u64 most_adds() const { return most_adds_; }

 private:
  static constexpr u32 kSampledWarps = 64;
  static constexpr u64 kSectorBytes = 32;

  struct Request {
    u64 bytes, sectors;
  };

  u32 stride_;  ///< between the warps whose sectors are counted; odd, so as not to follow an image's rows
  const void* on_chip_;

  u64 step_ = 0;
  bool sampled_ = false;
  std::unordered_map<const void*, u64> accesses_of_lane_;
  u64 adds_of_lane_ = 0;

  std::unordered_map<u64, Request> requests_;
  std::unordered_set<u64> met_;  ///< hashes of a request with a sector, or with the target of an add
  std::unordered_map<const void*, u64> adds_;
  u64 most_adds_ = 0;
};

}  // namespace roomcut::on_strict
