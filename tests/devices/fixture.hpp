// The fixture of tests that are built once for each device; see roomcut_device_test.
//
// nvcc takes a kernel only in a free function with a declared return type, so a test's own kernels
// stand beside it and not in its body.
#pragma once

#include <gtest/gtest.h>

#include "kernels/core/device.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// 0 on a device that does not count them.
template <class AnyDevice>
u64 waits_of(const AnyDevice& device) {
  if constexpr (requires { device.counts(); }) return device.counts().waits;
  return 0;
}

class DeviceTest : public testing::Test {
 protected:
  /// Work that a test never waited for can fail too.
  void TearDown() override { device.wait(); }

  template <class T>
  std::vector<std::remove_const_t<T>> get(Span<T> span) {
    return download(device, span);
  }

  Device device;
  Arena arena{device};
};

}  // namespace roomcut::ROOMCUT_TARGET
