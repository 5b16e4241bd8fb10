// The public engine: what it promises of its labels, its life and wrong calls.
#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <numeric>

#include "host/engine/fallback.hpp"
#include "roomcut/engine.hpp"
#include "roomcut/error.hpp"
#include "tests/stages/scenes.hpp"
#include "tools/rooms/room.hpp"

namespace roomcut::scenes {
namespace {

Engine cpu_engine(unsigned threads) { return Engine({.device = "cpu", .threads = threads, .progress = {}}); }

TEST(Fallback, AJobThatFillsTheGpuRunsOnTheCpuWithANote) {
  int gpu = 1;
  int cpu = 2;
  std::vector<std::string> notes;
  const auto too_large = [&](int where) { return where == gpu ? throw on_cuda::GpuFull("full") : where; };
  EXPECT_EQ(run_where_it_fits(gpu, cpu, false, notes, [](int where) { return where; }), gpu);
  EXPECT_THROW(run_where_it_fits(gpu, cpu, true, notes, too_large), Error);
  EXPECT_TRUE(notes.empty());
  EXPECT_EQ(run_where_it_fits(gpu, cpu, false, notes, too_large), cpu);
  EXPECT_EQ(notes.size(), 1);
}

class EngineTest : public testing::Test {
 protected:
  const Room room = generate_room({.seed = 4, .points = 100'000});
  const Labels expected = cpu_engine(1).segment(room.view());
};

TEST_F(EngineTest, LabelsAreTheSameForAnyRunAndThreadCount) {
  for (const unsigned threads : {1, 2, 5}) {
    Engine engine = cpu_engine(threads);
    for (int run = 0; run < 2; ++run) EXPECT_TRUE(engine.segment(room.view()) == expected) << threads;
  }
}

TEST_F(EngineTest, LabelsDoNotDependOnThePointsPrecision) {
  const std::vector<double> xyz(room.xyz.begin(), room.xyz.end());
  EXPECT_TRUE(cpu_engine(2).segment(CloudView(xyz, room.rgb)) == expected);
}

// The grid of a room that is turned follows a sample, and so moves a little with the order.
TEST(Order, DoesNotChangeTheLabelsOfARoomAlongTheAxes) {
  Cloud cloud{.spacing_m = 0.03};
  cloud.add_room({}, {4, 3, 2.5});
  cloud.add_block({0.3, 0.4, 0}, {1.5, 1.2, 0.75});
  cloud.jitter(0.004);
  const Labels expected = cpu_engine(2).segment(cloud.view());
  std::vector<u32> order(cloud.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(1));
  Cloud shuffled;
  for (const u32 i : order) shuffled.add_point(cloud.points[i]);
  const Labels found = cpu_engine(2).segment(shuffled.view());
  for (u32 i = 0; i < cloud.size(); ++i) ASSERT_EQ(found.part[i], expected.part[order[i]]) << i;
}

TEST_F(EngineTest, SeveralEnginesWorkAtOnce) {
  std::vector<std::future<Labels>> jobs(4);
  for (auto& job : jobs)
    job = std::async(std::launch::async, [&] { return cpu_engine(2).segment(room.view()); });
  for (auto& job : jobs) EXPECT_TRUE(job.get() == expected);
}

TEST_F(EngineTest, AWarmEngineWorksInAForkedChildAndInItsParent) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "the thread sanitizer lets no forked child start threads";
#endif
  constexpr unsigned kPatienceS = 60;
  Engine engine = cpu_engine(3);
  engine.segment(room.view());
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(kPatienceS);
    _exit(engine.segment(room.view()) == expected ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(engine.segment(room.view()) == expected);
}

TEST_F(EngineTest, AWarmEngineHoldsNoMoreMemoryAfterFurtherScans) {
  // Far less than any array of a scan; malloc's caches account for some.
  constexpr double kSlackBytes = 50'000;
  const auto held_bytes = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  Engine engine = cpu_engine(2);
  engine.segment(room.view());
  const double warm_bytes = held_bytes();
  for (int run = 0; run < 10; ++run) engine.segment(room.view());
  EXPECT_NEAR(held_bytes(), warm_bytes, kSlackBytes);
}

TEST_F(EngineTest, ProgressRisesThroughTheReportsStagesAndMayCancel) {
  std::vector<std::string> stages;
  std::vector<double> shares;
  bool cancel = true;
  Engine engine({.progress = [&](std::string_view stage, double done) {
    if (cancel && done > 0.5) throw std::logic_error("cancelled");
    if (cancel) return;
    stages.emplace_back(stage);
    shares.push_back(done);
  }});
  EXPECT_THROW(engine.segment(room.view()), std::logic_error);
  cancel = false;
  Report report;
  EXPECT_TRUE(engine.segment(room.view(), {}, &report) == expected);
  EXPECT_TRUE(std::ranges::equal(stages, report.stages, {}, {}, &StageTime::stage));
  EXPECT_TRUE(std::ranges::is_sorted(shares) && shares.front() >= 0 && shares.back() < 1);
}

TEST_F(EngineTest, TheReportsSettingsReproduceTheLabels) {
  Engine engine = cpu_engine(2);
  Report report;
  engine.segment(room.view(), {}, &report);
  EXPECT_EQ(engine.inspect(room.view()).spacing_m, report.spacing_m);
  EXPECT_GT(report.settings.voxel_m, report.spacing_m);
  EXPECT_TRUE(engine.segment(room.view(), report.settings) == expected);
}

/// A square with enough points for the survey to try a sample of them.
Cloud large_sheet(double spacing_m) {
  Cloud cloud{.spacing_m = spacing_m};
  cloud.add_sheet({}, {1000 * spacing_m, 0, 0}, {0, 1000 * spacing_m, 0});
  return cloud;
}

TEST(Spacing, ThatOfALargeDenseScanIsFound) {
  EXPECT_NEAR(cpu_engine(2).inspect(large_sheet(0.008).view()).spacing_m, 0.008, 0.0004);
}

TEST(Spacing, ThatOfALargeSparseScanIsFoundAmongDuplicatesToo) {
  Cloud cloud = large_sheet(0.07);
  EXPECT_NEAR(cpu_engine(2).inspect(cloud.view()).spacing_m, 0.07, 0.003);
  for (u32 i = 0, size = cloud.size(); i < size; ++i) cloud.add_point(cloud.points[i]);
  EXPECT_NEAR(cpu_engine(2).inspect(cloud.view()).spacing_m, 0.07, 0.007);
}

TEST(WrongCalls, ViewsThatCannotBeReadAreRefused) {
  const std::vector<float> xyz(6);
  const std::vector<u8> rgb(6);
  EXPECT_THROW(CloudView(std::span(xyz).first(5)), std::invalid_argument);
  EXPECT_THROW(CloudView(xyz, std::span(rgb).first(3)), std::invalid_argument);

  Engine engine = cpu_engine(1);
  std::vector<CloudView> views(5, CloudView(xyz, rgb));
  views[0].xyz = nullptr;
  views[1].xyz_stride = 11;
  views[2].precision = Precision::kFloat64;
  views[3].rgb_stride = 2;
  views[4].on_device = true;
  for (const CloudView& view : views) {
    EXPECT_THROW(engine.segment(view), std::invalid_argument);
    EXPECT_THROW(engine.inspect(view), std::invalid_argument);
  }
  CloudView huge(xyz);
  huge.size = kMaxPoints + 1;
  EXPECT_THROW(engine.segment(huge), Error);
  EXPECT_EQ(engine.inspect({}).spacing_m, 0);
}

TEST(WrongCalls, OptionsOutOfRangeAreRefused) {
  Engine engine = cpu_engine(1);
  for (const SegmentOptions& options : std::vector<SegmentOptions>{{.voxel_m = -1},
                                                                   {.voxel_m = NAN},
                                                                   {.voxel_m = 1e-6},
                                                                   {.patch_m = HUGE_VAL},
                                                                   {.voxel_m = 0.1, .patch_m = 0.05},
                                                                   {.voxel_m = 0.01, .patch_m = 1},
                                                                   {.plane_noise_m = 0},
                                                                   {.convexity_deg = 91},
                                                                   {.color_difference = -1}}) {
    EXPECT_THROW(engine.segment({}, options), std::invalid_argument);
  }
  for (const int number : {0, 6}) EXPECT_THROW(SegmentOptions::paper_ablation(number), std::invalid_argument);
}

TEST(WrongCalls, UnknownAndAbsentDevicesAreRefused) {
  const auto open = [](const std::string& device) { return Engine({.device = device, .progress = {}}); };
  for (const char* name : {"", "gpu", "CPU", "cuda:", "cuda:x", "cuda:-1", "cuda:0 "})
    EXPECT_THROW(open(name), std::invalid_argument) << name;
  EXPECT_THROW(open("cuda:999"), Error);
  EXPECT_THROW(cpu_engine(1'000'000), std::invalid_argument);
  for (const DeviceInfo& device : list_devices()) {
    if (device.usable) {
      EXPECT_NO_THROW(open(device.id));
    } else {
      EXPECT_THROW(open(device.id), Error);
    }
  }
}

}  // namespace
}  // namespace roomcut::scenes
