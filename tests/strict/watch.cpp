#include "tests/strict/watch.hpp"

#include <cstdint>

#include "tests/strict/fault.hpp"
#include "tests/strict/traffic.hpp"

namespace roomcut::on_strict {
namespace {

thread_local Watch* running_watch = nullptr;

}  // namespace

Watch& Watch::running() {
  if (running_watch == nullptr) throw Fault("the host touches device memory outside a launch; download it");
  return *running_watch;
}

void Watch::begin_launch() {
  running_watch = this;
  routes_ = {};
  begin_element(kNone);
  launch_start_ = turn_;
}

void Watch::end_launch() noexcept {
  running_watch = nullptr;
  totals_ = {};
  traffic_ = nullptr;
  element_ = kNone;
}

void Watch::begin_element(u32 element) {
  element_ = element;
  accesses_ = 0;
  may_write_ = true;
  barrier();
  element_start_ = turn_;
}

const Watch::Route& Watch::route_to(const void* data, std::size_t element_bytes) {
  constexpr u64 kGoldenRatio = 0x9E3779B97F4A7C15;
  Route& route = routes_[reinterpret_cast<std::uintptr_t>(data) * kGoldenRatio >> (64 - kRouteBits)];
  if (route.data != data || route.element_bytes != element_bytes) route = find_route(data, element_bytes);
  return route;
}

Watch::Route Watch::find_route(const void* data, std::size_t element_bytes) {
  Block& block = heap_.find(data, element_bytes);
  const std::size_t before = block.bytes_per_record();
  const auto first = block.records(data, element_bytes);
  if (block.bytes_per_record() != before) routes_ = {};
  return {data, element_bytes, block.bytes_from(data) / element_bytes, &block, first.data(), first.size()};
}

void Watch::touch(const void* data, std::size_t element_bytes, std::size_t size, std::size_t first,
                  std::size_t count, Touch how) {
  // Outside a group's calls its lanes must agree, which they may not on a value that another group changes.
  const bool plain = how == Touch::kRead || (how == Touch::kAtomic && !may_write_);
  const Access access = plain ? kRead : (how == Touch::kWrite ? kWrite : kAtomicLoad);
  ++accesses_;
  touched_index_ = first;
  touched_size_ = size;
  touched_element_bytes_ = element_bytes;
  if (first >= size || count > size - first) fail(access, "is out of bounds");

  const Route& route = route_to(data, element_bytes);
  if (first + count > route.elements) fail(access, "runs past the end of its allocation");
  const std::byte* const begin = static_cast<const std::byte*>(data) + first * element_bytes;
  if (begin < totals_.data() + totals_.size() && begin + count * element_bytes > totals_.data()) {
    fail(access, "touches the totals of sum_by other than through its adder");
  }
  touched_ = {route.records + first * route.records_per_element, count * route.records_per_element};
  note(access);
  if (traffic_ != nullptr) traffic_->access(route.block, begin, count * element_bytes);
}

void Watch::change_atomically() { note(kAtomicChange); }

void Watch::count_as_lane(u32 round) {
  if (traffic_ != nullptr) traffic_->begin_lane(element_, interval_start_ + round);
}

void Watch::count_add(const void* at) {
  if (traffic_ != nullptr) traffic_->add(at);
}

void Watch::note(Access access) {
  const bool changes = access == kWrite || access == kAtomicChange;
  if (changes && !may_write_)
    fail(access, "is made by every lane; move it into the group's for_each or once");
  u32 conflicts = kWrite;
  if (access == kRead) conflicts |= kAtomicChange;
  if (access == kAtomicChange) conflicts |= kRead;
  if (access == kWrite) conflicts |= kRead | kAtomicLoad | kAtomicChange;

  for (Record& stored : touched_) {
    Record record = stored;
    if (record.turn != turn_) {
      record.by_other_lanes = record.turn < interval_start_ ? 0 : record.by_other_lanes | record.by_this_turn;
      if (record.turn < element_start_) {
        record.by_other_elements =
            record.turn < launch_start_ ? 0 : record.by_other_elements | record.by_this_element;
        record.by_this_element = 0;
      }
      record.by_this_turn = 0;
      record.turn = turn_;
    }
    if ((record.by_other_elements & conflicts) != 0) fail(access, "races with another element");
    if ((record.by_other_lanes & conflicts) != 0) fail(access, "races with another lane of its group");
    if (access != kWrite && record.written == 0) fail(access, "finds memory that nothing has written");
    record.written = 1;
    record.by_this_element |= access;
    record.by_this_turn |= access;
    stored = record;
  }
}

void Watch::fail(Access access, const std::string& cause) const {
  const std::string what = access == kRead ? "a read" : (access == kWrite ? "a write" : "an atomic access");
  throw Fault(what + " at index " + std::to_string(touched_index_) + " of a span of " +
              std::to_string(touched_size_) + " " + std::to_string(touched_element_bytes_) + "-byte values " +
              cause);
}

}  // namespace roomcut::on_strict
