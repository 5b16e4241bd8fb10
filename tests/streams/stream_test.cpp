#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <semaphore>

#include "host/engine/stream_state.hpp"
#include "roomcut/error.hpp"
#include "tools/rooms/render.hpp"

namespace {
std::atomic<std::size_t> allocations{0};
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(bytes + 1);
}
void* operator new(std::size_t bytes) {
  if (void* const block = operator new(bytes, std::nothrow)) return block;
  throw std::bad_alloc();
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

extern "C" int __real_posix_memalign(void** block, std::size_t alignment, std::size_t bytes);
extern "C" int __wrap_posix_memalign(void** block, std::size_t alignment, std::size_t bytes) {
  ++allocations;
  return __real_posix_memalign(block, alignment, bytes);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)

namespace roomcut {
namespace {

constexpr std::uint16_t kBadDepth = 999;

/// Lets a test hold each frame in the middle of its computing.
struct Gate {
  std::counting_semaphore<> entered{0}, open{0};
};

/// Answers with the frame's first depth, and fails on kBadDepth.
class Echo final : public FrameSegmenter {
 public:
  explicit Echo(Gate* gate) : gate_(gate) {}
  void label(const RgbdView& frame, RgbdResult& result) override {
    if (gate_ != nullptr) {
      gate_->entered.release();
      gate_->open.acquire();
    }
    result.object[0] = *static_cast<const std::uint16_t*>(frame.depth);
    result.continues = std::exchange(continues_, true);
    if (result.object[0] == kBadDepth) throw Error("a bad frame");
  }
  void forget() override { continues_ = false; }
  std::string device_name() const override { return "echo"; }

 private:
  Gate* gate_;
  bool continues_ = false;
};

FrameStream echo(const StreamOptions& options, Gate* gate = nullptr) {
  return FrameStream(
      std::make_unique<FrameStream::State>(options, std::make_unique<Echo>(gate), make_host_berth));
}

std::uint64_t push(FrameStream& stream, std::uint16_t depth) {
  const std::vector<std::uint16_t> image(std::size_t{16} * 12, depth);
  return stream.push({.camera = {rooms::ShotSpec::sized(16, 12).lens}, .depth = image.data()});
}

TEST(Queue, EachFrameComesOutInOrderOrIsCountedAsDropped) {
  constexpr std::uint16_t kFrames = 500;
  for (const bool drop_late : {false, true}) {
    for (const unsigned capacity : {1, 2, 5}) {
      FrameStream stream = echo({.capacity = capacity, .drop_late = drop_late});
      std::thread source([&] {
        for (std::uint16_t i = 0; i < kFrames; ++i) EXPECT_EQ(push(stream, i), i);
        stream.close();
      });
      std::uint64_t popped = 0;
      std::int32_t last = -1;
      for (StreamResult result; stream.pop(result); ++popped) {
        EXPECT_EQ(result.object[0], result.index);
        EXPECT_GT(result.object[0], std::exchange(last, result.object[0]));
        EXPECT_GE(result.latency_s, result.compute_s);
        EXPECT_LE(stream.pending(), capacity);
      }
      source.join();
      EXPECT_EQ(popped + stream.counts().dropped, kFrames);
      EXPECT_TRUE(drop_late || popped == kFrames);
    }
  }
}

TEST(Queue, LiveStreamSkipsToTheNewestFrameAndKeepsACutThatItDropped) {
  Gate gate;
  FrameStream stream = echo({.drop_late = true}, &gate);
  push(stream, 0);
  gate.entered.acquire();
  stream.forget();
  for (std::uint16_t i = 1; i < 10; ++i) push(stream, i);
  StreamResult result;
  EXPECT_FALSE(stream.try_pop(result));
  gate.open.release(2);
  for (const int expected : {0, 9}) {
    EXPECT_TRUE(stream.pop(result));
    EXPECT_EQ(result.object[0], expected);
    EXPECT_FALSE(result.continues);
  }
  EXPECT_EQ(stream.counts().dropped, 8U);
}

TEST(Queue, FailedFrameThrowsInItsTurnAndTheRestGoOn) {
  FrameStream stream = echo({});
  EXPECT_THROW(stream.push({}), std::invalid_argument);
  for (const int depth : {1, +kBadDepth, 3}) push(stream, static_cast<std::uint16_t>(depth));
  EXPECT_TRUE(stream.full());
  StreamResult result;
  EXPECT_TRUE(stream.pop(result));
  EXPECT_THROW(stream.pop(result), Error);
  EXPECT_EQ(result.index, 1U);
  EXPECT_TRUE(stream.pop(result));
  EXPECT_EQ(result.object[0], 3);
}

TEST(Queue, ClosingReleasesAWaitingPushAndKeepsWhatWasPushed) {
  FrameStream stream = echo({.capacity = 1});
  push(stream, 1);
  std::thread source([&] { EXPECT_THROW(push(stream, 2), std::invalid_argument); });
  stream.close();
  source.join();
  StreamResult result;
  EXPECT_TRUE(stream.pop(result));
  EXPECT_FALSE(stream.pop(result));
}

class Clip : public testing::TestWithParam<Rules> {
 protected:
  Clip() {
    const rooms::Scene scene = rooms::make_scene(2);
    for (int i = 0; i < 12; ++i)
      shots.push_back(
          rooms::render(scene, rooms::wander(scene, 1, 1.2, i / 3.0), rooms::ShotSpec::sized(160, 120)));
    options.rgbd.rules = GetParam();
  }

  std::vector<rooms::Shot> shots;
  StreamOptions options;
};

TEST_P(Clip, StreamOutlivesItsEngineAndLabelsAsOneFrameAtATimeDoes) {
  FrameStream stream = Engine({.device = "cpu", .threads = 3, .progress = {}}).open_stream(options);
  std::thread source([&] {
    for (const rooms::Shot& shot : shots) stream.push(shot.view());
  });
  const auto alone = on_cpu::make_frame_segmenter(1, options.rgbd);
  StreamResult found;
  RgbdResult expected;
  for (const rooms::Shot& shot : shots) {
    alone->label(shot.view(), expected);
    EXPECT_TRUE(stream.pop(found));
    EXPECT_GT(found.objects.size(), 3U);
    EXPECT_TRUE(found.part == expected.part && found.object == expected.object &&
                found.structure == expected.structure && found.objects == expected.objects);
  }
  source.join();
  stream.push(shots[0].view());  // and it may go with a frame under way
}

TEST_P(Clip, WarmStreamAllocatesNothing) {
  options.rgbd.height = options.rgbd.grid = options.rgbd.points = true;
  FrameStream stream = Engine({.device = "cpu", .threads = 2, .progress = {}}).open_stream(options);
  StreamResult result;
  const auto pass = [&](std::size_t first, std::size_t end) {
    const std::size_t before = allocations;
    for (std::size_t i = first; i < end; ++i) {
      if (stream.full()) stream.pop(result);
      stream.push(shots[i].view());
    }
    while (stream.pending() != 0) stream.pop(result);
    return allocations - before;
  };
  EXPECT_GT(pass(0, options.capacity + 1), 0U);
  EXPECT_EQ(pass(options.capacity + 1, shots.size()), 0U);
}

INSTANTIATE_TEST_SUITE_P(, Clip, testing::Values(Rules::kDefault, Rules::kPaper));

}  // namespace
}  // namespace roomcut
