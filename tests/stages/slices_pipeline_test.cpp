// The slices method from points to labels, on each device.
#include "host/pipelines/segmentation.hpp"
#include "tests/stages/bars.hpp"
#include "tests/stages/fixture.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

class SlicesPipeline : public DeviceTest {
 protected:
  /// Also checks that the labels are consistent and the CPU's, and that only their parts are not the graph's.
  Labels segment(SegmentOptions options = {}) {
    const auto cpu = on_cpu::make_backend(2);
    const Placement placement = place_scan(*cpu, *cpu, cloud.view(), options);
    Report reference;
    const Labels by_graph = cpu->segment(cloud.view(), placement, options, {}, reference);
    options.method = Method::kSlices;
    options.keep_profiles = true;
    const u64 waits = waits_of(device);
    Labels labels = segment_scan(device, cloud.view(), placement, options, {}, report);
    EXPECT_LE(waits_of(device) - waits, 16);
    expect_consistent(labels, report);
    EXPECT_TRUE(labels.object == by_graph.object && labels.structure == by_graph.structure);
    EXPECT_TRUE(labels == cpu->segment(cloud.view(), placement, options, {}, reference));
    EXPECT_TRUE(report.profiles == reference.profiles);
    return labels;
  }

  Cloud cloud;
  Report report;
};

TEST_F(SlicesPipeline, ALoneChairHasItsEightPartsAtAnyTurn) {
  for (const double yaw_deg : {0., 25.}) {
    cloud = {.spacing_m = 0.015};
    const auto parts = add_chair(cloud);
    cloud.jitter(0.003);
    cloud.turn(0, yaw_deg);
    const Labels labels = segment();
    expect_apart(cloud, parts, {labels.part.begin(), labels.part.end()});
    EXPECT_EQ(report.parts, parts.size());
  }
  segment(SegmentOptions::paper());
}

TEST_F(SlicesPipeline, ARoomKeepsItsShellAndAnEmptyScanHasNoParts) {
  segment();
  EXPECT_EQ(report.parts, 0);
  cloud.add_point({NAN, 0, 0});
  cloud.add_point({1, 2, 3});
  segment();
  EXPECT_EQ(report.parts, 0);
  cloud = empty_room();
  segment();
  EXPECT_EQ(report.parts, kRoomFaces);
  EXPECT_TRUE(report.profiles.empty());
  cloud.add_block({1, 0.7, 0}, {1.5, 1.3, 0.7});
  segment();
  EXPECT_EQ(report.parts, kRoomFaces + 1);
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
