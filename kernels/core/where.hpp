#pragma once

#include "kernels/core/types.hpp"

namespace roomcut {

/// A kernel for `for_each` that runs `body(i)` where `test(i)` holds. The CPU tests a run of elements first
/// and then runs the bodies, which repays where a branch on the test could not be predicted.
template <class Test, class Body>
struct Where {
  Test test;
  Body body;

  ROOMCUT_KERNEL void operator()(u32 i) const {
    if (test(i)) body(i);
  }
};

template <class Test, class Body>
Where<Test, Body> where(const Test& test, const Body& body) {
  return {test, body};
}

}  // namespace roomcut
