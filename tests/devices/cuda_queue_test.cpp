// The CUDA device's launches, copies, errors and GPU listing, on a simulated runtime, so that they run
// anywhere.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "cuda/architectures.hpp"
#include "cuda/gpus.hpp"
#include "cuda/limits.hpp"
#include "cuda/queue.hpp"
#include "roomcut/error.hpp"
#include "tests/devices/samples.hpp"
#include "tests/devices/simulated_runtime.hpp"

namespace roomcut::on_cuda {
namespace {

constexpr std::size_t kPastTheRing = kChunks * kChunkBytes + 5;

class CudaQueue : public testing::Test {
 protected:
  void SetUp() override {
    simulated() = {};
    simulated().capabilities = {90, 90};
  }
};

const u8* noise() {
  static const auto words = sample_values<u64>(3 * kPastTheRing / sizeof(u64));
  return reinterpret_cast<const u8*>(words.data());
}

TEST_F(CudaQueue, CopiesOfAnySizesArriveWholeAndOnlyAtTheWait) {
  std::vector<std::size_t> sizes{
      0, 1, 1000, kChunkBytes / 3, kChunkBytes - 1001, kChunkBytes, 2 * kPastTheRing};
  std::mt19937 random(1);
  Queue queue;
  for (int round = 0; round < 3; ++round) {
    std::shuffle(sizes.begin(), sizes.end(), random);
    std::vector<std::vector<u8>> back(sizes.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      void* const block = queue.allocate(sizes[i]);
      back[i].assign(noise() + i, noise() + i + sizes[i]);
      queue.copy_in(block, back[i].data(), sizes[i]);
      std::ranges::fill(back[i], 0);
      queue.copy_out(back[i].data(), block, sizes[i]);
      queue.copy_in(block, noise() + sizes.size(), std::min<std::size_t>(sizes[i], 100));
      queue.release(block);
    }
    for (const auto& bytes : back) EXPECT_TRUE(bytes == std::vector<u8>(bytes.size()));
    queue.wait();
    for (std::size_t i = 0; i < sizes.size(); ++i)
      EXPECT_TRUE(std::equal(back[i].begin(), back[i].end(), noise() + i));
  }
}

TEST_F(CudaQueue, WaitsNoMoreThanTheStrictDeviceCharges) {
  Queue queue;
  void* const block = queue.allocate(kPastTheRing);
  std::vector<u8> back(kPastTheRing);
  for (int round = 0; round < 2; ++round) {
    simulated().waits = 0;
    queue.begin_stage("copies");
    queue.copy_out(back.data(), block, kPastTheRing);
    queue.copy_in(block, noise(), 1);
    queue.copy_in(block, noise(), kUploadBytesWithoutWait - 1);
    EXPECT_EQ(simulated().waits, 0);
    queue.wait();
  }
}

TEST_F(CudaQueue, LargePinnedUploadGoesInOneCopyThatEndsBeforeTheCallDoes) {
  Queue queue;
  const Pinned host = make_pinned(kPastTheRing);
  host.get()[kPastTheRing - 1] = std::byte{7};
  auto* const block = static_cast<u8*>(queue.allocate(kPastTheRing));
  queue.copy_in(block, host.get(), kPastTheRing);
  EXPECT_EQ(simulated().steps_done, 1U);
  EXPECT_EQ(block[kPastTheRing - 1], 7);
}

TEST_F(CudaQueue, LargeDownloadToPinnedMemoryGoesDirect) {
  Queue queue;
  const Pinned host = make_pinned(kPastTheRing);
  auto* const block = static_cast<u8*>(queue.allocate(kPastTheRing));
  block[kPastTheRing - 1] = 7;
  const int allocations = simulated().allocations;
  queue.copy_out(host.get(), block, kPastTheRing);
  queue.wait();
  EXPECT_EQ(host.get()[kPastTheRing - 1], std::byte{7});
  EXPECT_EQ(simulated().allocations, allocations);
}

// Two kernels whose order matters.
void add(SimulatedArgument to) { *to.value += static_cast<unsigned>(to.term); }
void scale(SimulatedArgument to) { *to.value *= static_cast<unsigned>(to.term); }

struct Launcher : Queue {
  using Queue::launch;
  using Queue::Queue;
  using Queue::stream;

  /// Queues ten launches with working storage between them, as a frame does. `result` must then be
  /// `expected`.
  void queue_frame(unsigned hint, u32 blocks) {
    auto* const value = static_cast<unsigned*>(allocate(sizeof(unsigned)));
    copy_in(value, &expected, sizeof expected);
    for (unsigned step = 0; step < 5; ++step) {
      auto* const scratch = static_cast<unsigned*>(allocate(1000U << step));
      launch(add, step == 1 ? blocks : 1, {value, step == 3 ? hint : step});
      launch(scale, 1, {step == 2 ? scratch : value, 3});
      expected = (expected + (step == 1 ? blocks : step == 3 ? hint : step)) * (step == 2 ? 1 : 3);
      release(scratch);
    }
    copy_out(&result, value, sizeof result);
    release(value);
  }

  unsigned expected = 1, result = 0;
};

TEST_F(CudaQueue, RepeatedRunIsOneGraphInWhichOnlyChangedNodesAreUpdated) {
  Launcher queue;
  const auto frame = [&](unsigned hint, u32 blocks) {
    simulated().kernel_launches = simulated().graph_launches = simulated().node_updates = 0;
    queue.queue_frame(hint, blocks);
    queue.wait();
    EXPECT_EQ(queue.result, queue.expected);
    return std::array{simulated().kernel_launches, simulated().graph_launches, simulated().node_updates};
  };
  EXPECT_EQ(frame(5, 1), (std::array{10, 0, 0}));
  const int warm = simulated().allocations;
  EXPECT_EQ(frame(5, 1), (std::array{0, 1, 0}));
  EXPECT_EQ(frame(5, 1), (std::array{0, 1, 0}));
  EXPECT_EQ(frame(6, 1), (std::array{0, 1, 1}));
  EXPECT_EQ(frame(5, 2), (std::array{0, 1, 2}));
  EXPECT_EQ(frame(5, 2), (std::array{0, 1, 0}));
  EXPECT_EQ(simulated().allocations, warm);
}

TEST_F(CudaQueue, AnyMixOfLaunchesAndCopiesRunsInOrder) {
  std::mt19937 random(2);
  Launcher queue;
  auto* const value = static_cast<unsigned*>(queue.allocate(sizeof(unsigned)));
  unsigned now = 1;
  queue.copy_in(value, &now, sizeof now);
  std::vector<unsigned> expected;
  std::vector<unsigned> found(3000);  // more different runs than graphs are kept
  for (unsigned& fetched : found) {
    for (auto length = &fetched == &found[9] ? 2 * kLongestRun : random() % 12; length != 0; --length) {
      const auto term = static_cast<unsigned>(2 * (random() % 2) + 3);
      const bool adds = random() % 2 == 0;
      queue.launch(adds ? add : scale, 1, {value, term});
      now = adds ? now + term : now * term;
    }
    queue.copy_out(&fetched, value, sizeof fetched);
    expected.push_back(now);
  }
  queue.wait();
  EXPECT_EQ(found, expected);
  EXPECT_GT(simulated().node_updates, 0);
}

TEST_F(CudaQueue, LargeBlockGoesBackToThePoolOnlyBehindTheLaunchesThatUseIt) {
  Launcher queue;
  static bool was_there;
  auto* const block = static_cast<unsigned*>(queue.allocate(kLargestKeptBlockBytes + 1));
  queue.launch(+[](SimulatedArgument in) { was_there = simulated().blocks.contains(in.value); }, 1,
               {block, 0});
  queue.release(block);
  queue.wait();
  EXPECT_TRUE(was_there);
  EXPECT_TRUE(simulated().blocks.empty());
}

TEST_F(CudaQueue, LaunchesAreHeldBackUnlessALibraryHasTheStream) {
  Launcher queue;
  unsigned value = 0;
  queue.launch(add, 1, {&value, 1});
  queue.abandon();
  queue.launch(add, 1, {&value, 2});
  EXPECT_EQ(simulated().kernel_launches, 0);
  const Stream& lent = queue.stream();
  queue.launch(add, 1, {&value, 4});
  lent.wait();
  EXPECT_EQ(value, 6U);
}

TEST_F(CudaQueue, SmallerPinnedUploadGoesDirectOnlyIfThatWaitsForNoLaunch) {
  Launcher queue;
  const Pinned host = make_pinned(kChunkBytes);
  void* const block = queue.allocate(kChunkBytes);
  unsigned value = 0;
  queue.launch(add, 1, {&value, 1});
  queue.copy_in(block, host.get(), kChunkBytes);
  EXPECT_EQ(simulated().bytes_to_gpu, 0U);
  queue.wait();
  queue.copy_in(block, host.get(), kChunkBytes);
  EXPECT_EQ(simulated().bytes_to_gpu, 2 * kChunkBytes);
}

TEST_F(CudaQueue, StagesAreTimedByTheStreamsWork) {
  Queue queue;
  void* const block = queue.allocate(1);
  for (const int copies : {3, 1}) {
    queue.begin_stage("busy");
    for (int copy = 0; copy < copies; ++copy) queue.copy_in(block, noise(), 1);
    queue.begin_stage("idle");
    const auto laps = queue.finish_stages();
    ASSERT_EQ(laps.size(), 2U);
    EXPECT_DOUBLE_EQ(laps[0].seconds, copies / 1000.0);
    EXPECT_EQ(laps[1].seconds, 0);
  }
}

/// One frame in a berth, whose "kernels" hand its images back as its first output.
struct Trip {
  static constexpr std::size_t kBytes = 5000;

  void send(std::size_t seed) {
    images = berth->reserve(kBytes, kBytes);
    std::copy_n(noise() + seed, kBytes, reinterpret_cast<u8*>(images));
    berth->send();
  }
  void compute(Queue& queue, void* block) {
    berth->enter({std::as_writable_bytes(std::span(back))});
    queue.copy_in(block, images, kBytes);
    queue.copy_out(back.data(), block, kBytes);
    queue.wait();
    berth->leave();
  }
  bool delivers(std::size_t seed) {
    berth->deliver();
    return std::equal(back.begin(), back.end(), noise() + seed);
  }

  std::unique_ptr<Berth> berth = make_berth(1);
  std::byte* images = nullptr;
  std::vector<u8> back = std::vector<u8>(kBytes);
};

TEST_F(CudaQueue, FrameTakesOneWaitAndNoCopyButItsOwn) {
  {
    Queue queue(1);
    void* const block = queue.allocate(Trip::kBytes);
    std::array<Trip, 2> trips;
    int warm = 0;
    for (std::size_t round = 0; round < 3; ++round) {
      trips[0].send(99);  // a frame that is given up
      trips[0].send(round);
      trips[1].send(round + 1);
      simulated().waits = 0;
      simulated().bytes_to_gpu = simulated().bytes_to_host = 0;
      trips[0].compute(queue, block);
      EXPECT_EQ(simulated().bytes_to_gpu, Trip::kBytes);
      trips[1].compute(queue, block);
      EXPECT_EQ(simulated().bytes_to_host, 2 * Trip::kBytes);
      EXPECT_TRUE(trips[0].delivers(round));
      EXPECT_TRUE(trips[1].delivers(round + 1));
      EXPECT_EQ(simulated().waits, 2);
      if (round == 0) warm = simulated().allocations;
    }
    EXPECT_EQ(simulated().allocations, warm);
    queue.release(block);
  }
  EXPECT_EQ(simulated().handles, 0);
  EXPECT_TRUE(simulated().blocks.empty());
  EXPECT_FALSE(simulated().used_from_another_gpu);
}

/// A job on the second GPU that uses every path, and abandons its work as a pipeline does.
void run_job() {
  Launcher queue(1);
  std::vector<u8> back(kChunkBytes + 1);
  void* const block = queue.allocate(back.size());
  try {
    queue.begin_stage("job");
    for (unsigned frame = 0; frame < 3; ++frame) queue.queue_frame(frame, 1);
    queue.copy_in(block, noise(), back.size());
    queue.copy_out(back.data(), block, 1);
    queue.copy_out(back.data(), block, back.size());
    EXPECT_EQ(simulated().current_gpu, 0);
    queue.finish_stages();
  } catch (const Error&) {
    queue.abandon();
    queue.release(block);
    throw;
  }
  queue.release(block);
  EXPECT_TRUE(std::equal(back.begin(), back.end(), noise()));
  EXPECT_EQ(queue.result, queue.expected);
}

TEST_F(CudaQueue, FailureOfAnyCallIsAnErrorThatLeaksNothingAndRestoresTheCallersGpu) {
  int errors = 0;
  for (int calls = 0; simulated().calls_until_failure < 0; ++calls) {
    simulated().calls_until_failure = calls;
    try {
      run_job();
    } catch (const Error&) {
      ++errors;
    }
    EXPECT_EQ(simulated().handles, 0) << calls;
    EXPECT_TRUE(simulated().blocks.empty()) << calls;
    EXPECT_EQ(simulated().current_gpu, 0) << calls;
  }
  EXPECT_GT(errors, 20);
  EXPECT_FALSE(simulated().used_from_another_gpu);
  EXPECT_THROW(Queue(2), Error);
}

TEST_F(CudaQueue, ListingSaysWhyAGpuCannotBeUsed) {
  const auto refuses = [](const char* id, const char* words) {
    const DeviceInfo gpu = list_gpus().back();
    EXPECT_EQ(gpu.id, id);
    EXPECT_FALSE(gpu.usable);
    EXPECT_NE(gpu.description.find(words), std::string::npos) << gpu.description;
  };
  simulated().capabilities = {90, 35};
  refuses("cuda:1", "compute capability 3.5: roomcut needs");
  simulated().capabilities = {};
  refuses("cuda", "finds no GPU");
  simulated().driver_version = 11080;
  refuses("cuda", "supports CUDA 11.8");
  simulated().driver_version = 0;
  refuses("cuda", "no NVIDIA driver");
}

TEST(Architectures, MachineCodeCoversLaterMinorsAndPtxEverythingLater) {
  const Architectures built{.machine_code = {86}, .ptx = {100}};
  for (const int capability : {86, 89, 100, 120}) EXPECT_TRUE(built.cover(capability)) << capability;
  for (const int capability : {75, 80, 90}) EXPECT_FALSE(built.cover(capability)) << capability;
}

}  // namespace
}  // namespace roomcut::on_cuda
