#include "tests/strict/traffic.hpp"

#include <algorithm>
#include <cstdint>

namespace roomcut::on_strict {
namespace {

u64 mixed(u64 hash, u64 more) {
  constexpr u64 kGoldenRatio = 0x9E3779B97F4A7C15;
  hash = (hash + 1) * kGoldenRatio;
  return (hash ^ hash >> 32) * kGoldenRatio + more;
}

u64 address_of(const void* at) { return reinterpret_cast<std::uintptr_t>(at); }

}  // namespace

void Traffic::begin_lane(u32 warp, u64 step) {
  step_ = mixed(warp, step);
  sampled_ = warp % stride_ == 0;
  if (sampled_) accesses_of_lane_.clear();
  adds_of_lane_ = 0;
}

void Traffic::access(const void* allocation, const void* at, std::size_t bytes) {
  if (!sampled_ || allocation == on_chip_) return;
  const u64 key = mixed(mixed(step_, address_of(allocation)), accesses_of_lane_[allocation]++);
  Request& request = requests_[key];
  request.bytes += bytes;
  for (u64 sector = address_of(at) / kSectorBytes; sector * kSectorBytes < address_of(at) + bytes; ++sector)
    request.sectors += met_.insert(mixed(key, sector)).second ? 1 : 0;
}

void Traffic::add(const void* at) {
  if (met_.insert(mixed(mixed(step_, adds_of_lane_++), address_of(at))).second)
    most_adds_ = std::max(most_adds_, ++adds_[at]);
}

u64 Traffic::stray_sectors() const {
  u64 stray = 0;
  for (const auto& [key, request] : requests_)
    stray += request.sectors - std::min(request.sectors, (request.bytes + kSectorBytes - 1) / kSectorBytes);
  return stray * stride_;
}

}  // namespace roomcut::on_strict
