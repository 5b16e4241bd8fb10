#include "tests/strict/warp.hpp"

#include <algorithm>

namespace roomcut::on_strict {

u64 Group::meet(const Call& call) { return warp_.meet(lane_, call); }

Warp::Warp(Heap& heap, Watch& watch, u64 seed)
    : watch_(watch), scratch_(heap.allocate(Group::kScratchWords * sizeof(i32))), shuffler_(seed) {}

void Warp::run(const std::function<void(Group&)>& body) {
  scratch_.poison();
  for (u32 lane = 0; lane < kLanes; ++lane) {
    lanes_[lane].start([this, lane, &body] {
      Group group(*this, lane, {reinterpret_cast<i32*>(scratch_.data()), Group::kScratchWords});
      body(group);
      calls_[lane] = {};
    });
  }
  for (advance_lanes(); calls_[0].item != nullptr; advance_lanes()) run_items();
}

u64 Warp::meet(u32 lane, const Group::Call& call) {
  if (in_items_) throw Fault("a group's call is nested in another, where only some lanes reach it");
  calls_[lane] = call;
  lanes_[lane].pause();
  return result_;
}

void Warp::advance_lanes() {
  in_items_ = false;
  watch_.barrier();
  const u64 before = watch_.accesses();
  for (Fiber& lane : lanes_) {
    watch_.begin_turn(/*may_write=*/false);
    watch_.count_as_lane(0);
    lane.resume();
  }
  watch_.discount((watch_.accesses() - before) / kLanes * (kLanes - 1));
  for (const Group::Call& call : calls_) {
    if (call.item != calls_[0].item || call.count != calls_[0].count || call.start != calls_[0].start) {
      throw Fault(
          "the lanes of a group diverge; a variable set inside a group's call changes on one lane only");
    }
  }
}

void Warp::run_items() {
  in_items_ = true;
  watch_.barrier();
  result_ = calls_[0].start;
  std::array<u64, kLanesOfAGpu> accesses{};
  const u64 start = watch_.accesses();
  for (const u32 i : shuffler_.order(calls_[0].count)) {
    watch_.begin_turn(/*may_write=*/true);
    watch_.count_as_lane(i / kLanesOfAGpu);
    const Group::Call& call = calls_[i % kLanes];
    const u64 before = watch_.accesses();
    call.item(call.closure, i, result_);
    accesses[i % kLanesOfAGpu] += watch_.accesses() - before;
  }
  watch_.discount(watch_.accesses() - start - std::ranges::max(accesses));
}

}  // namespace roomcut::on_strict
