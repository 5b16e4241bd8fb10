#pragma once

#include <array>
#include <functional>

#include "tests/strict/fiber.hpp"
#include "tests/strict/group.hpp"
#include "tests/strict/shuffler.hpp"

namespace roomcut::on_strict {

/// Runs the lanes of one group at a time: each up to its next call, then that call's items, each
/// with the variables of the lane that it falls to.
class Warp {
 public:
  static constexpr u32 kLanesOfAGpu = 32;

  Warp(Heap& heap, Watch& watch, u64 seed);

  const Block& scratch() const { return scratch_; }
  void run(const std::function<void(Group&)>& body);
  /// Pauses `lane` until every lane has reached `call` and its items have run, and returns their result.
  u64 meet(u32 lane, const Group::Call& call);

 private:
  // Every item is checked for races against every other, so more lanes would find nothing more, and
  // each costs two system calls (in swapcontext) for each call of the group.
  static constexpr u32 kLanes = 3;

  void advance_lanes();
  void run_items();

  Watch& watch_;
  Block& scratch_;
  Shuffler shuffler_;
  std::array<Fiber, kLanes> lanes_;
  std::array<Group::Call, kLanes> calls_;
  u64 result_ = 0;
  bool in_items_ = false;
};

}  // namespace roomcut::on_strict
