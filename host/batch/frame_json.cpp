#include "host/batch/frame_json.hpp"

#include <fmt/ranges.h>

#include "host/batch/json.hpp"
#include "host/batch/settings.hpp"
#include "host/io/output_file.hpp"

namespace roomcut::batch {
namespace {

// A frame's JSON is formatted directly, since building a tree would take as long as labelling the frame.

std::string text_of(const Xyz& v) { return fmt::format("[{:.5f},{:.5f},{:.5f}]", v[0], v[1], v[2]); }

std::string text_of(const FramePlane& plane) {
  const Xyz& n = plane.normal;
  return fmt::format(R"({{"object":{},"structure":"{}","equation":[{:.5f},{:.5f},{:.5f},{:.5f}]}})",
                     plane.object, structure_name(plane.structure), n[0], n[1], n[2], plane.offset_m);
}

std::string text_of(const FrameObject& object) {
  const OrientedBox& box = object.box;
  return fmt::format(R"({{"id":{},"structure":"{}","pixels":{},"pixel_box":[{}],"centroid":{},)"
                     R"("box":{{"center":{},"size":{},"axes":[{},{},{}]}}}})",
                     object.id, structure_name(object.structure), object.pixels,
                     fmt::join(object.pixel_box, ","), text_of(object.centroid), text_of(box.centre),
                     text_of(box.size), text_of(box.axes[0]), text_of(box.axes[1]), text_of(box.axes[2]));
}

std::string text_of(const OccupancyGrid& grid) {
  return fmt::format(R"({{"columns":{},"rows":{},"cell_m":{},"origin":{},"right":{},"forward":{}}})",
                     grid.columns, grid.rows, grid.cell_m, text_of(grid.origin), text_of(grid.right),
                     text_of(grid.forward));
}

/// Each item goes behind `gap`.
template <class Item>
std::string text_of(const std::vector<Item>& items, std::string_view gap) {
  std::string text = "[";
  for (const Item& item : items) text.append(text.size() > 1 ? "," : "").append(gap).append(text_of(item));
  return text + "]";
}

Json describe(const Intrinsics& lens) {
  const Distortion& d = lens.distortion;
  return {{"width", lens.width},
          {"height", lens.height},
          {"fx", lens.fx},
          {"fy", lens.fy},
          {"cx", lens.cx},
          {"cy", lens.cy},
          {"distortion", {d.k1, d.k2, d.p1, d.p2, d.k3, d.k4, d.k5, d.k6}}};
}

Json describe(const Camera& camera) {
  Json json = {
      {"depth", describe(camera.depth)},
      {"color", nullptr},
      {"depth_format", value_name(camera.encoding)},
      {"depth_scale", camera.encoding == DepthEncoding::kUint16 ? Json(camera.depth_units_per_m) : Json()}};
  if (!camera.color) return json;
  json["color"] = describe(camera.color->intrinsics);
  json["color"]["rotation"] = camera.color->from_depth.rotation;
  json["color"]["translation_m"] = camera.color->from_depth.translation_m;
  return json;
}

Json describe(const RgbdOptions& options) {
  Json json = {{"rules", value_name(options.rules)}, {"carry_over", options.carry_over}};
  for_each_grid_setting([&](const char* name, double GridOptions::* member, const char* /*help*/) {
    json[name] = options.grid_options.*member;
  });
  return json;
}

Json describe(const Percentiles& times) {
  const auto rounded = [&](double share) { return std::round(100 * times.ms(share)) / 100; };
  return {{"p50", rounded(0.5)}, {"p99", rounded(0.99)}, {"max", rounded(1)}};
}

}  // namespace

std::string describe_frame(const std::string& name, const StreamResult& result, Layout layout) {
  const std::string gap = layout == Layout::kLines ? "\n  " : "";
  const std::string item_gap = layout == Layout::kLines ? "\n    " : "";
  std::string text = "{";
  const auto add = [&](std::string_view key, const auto& value) {
    text += fmt::format("{}{}\"{}\":{}", text.size() > 1 ? "," : "", gap, key, value);
  };
  add("frame", to_line(name));
  add("width", result.width);
  add("height", result.height);
  add("valid_pixels", result.valid_pixels);
  add("latency_ms", fmt::format("{:.3f}", 1000 * result.latency_s));
  add("compute_ms", fmt::format("{:.3f}", 1000 * result.compute_s));
  add("continues", result.continues);
  add("up", text_of(result.up));
  add("floor_seen", result.floor_seen);
  add("floor", result.floor ? text_of(*result.floor) : "null");
  if (!result.grid.cells.empty()) add("grid", text_of(result.grid));
  add("planes", text_of(result.planes, item_gap));
  add("objects", text_of(result.objects, item_gap));
  return text + gap.substr(0, 1) + "}\n";
}

std::string describe_settings(const RgbdOptions& options) { return to_line(describe(options)); }

std::string describe_run(const RgbdOptions& options, const Tally& tally) {
  Json json = {{"device", tally.device},
               {"settings", describe(options)},
               {"camera", tally.camera ? describe(*tally.camera) : Json()},
               {"counts",
                {{"labelled", tally.labelled},
                 {"with_floor", tally.with_floor},
                 {"failed", tally.failed},
                 {"dropped", tally.dropped}}},
               {"errors", tally.errors},
               {"notes", tally.notes},
               {"latency_ms", describe(tally.latency)},
               {"compute_ms", describe(tally.compute)},
               {"seconds", tally.seconds}};
  for (const auto& [stage, seconds] : tally.stages)
    json["stages"].push_back({{"stage", stage}, {"seconds", seconds}});
  return to_line(json);
}

void write_report(const std::filesystem::path& path, const RgbdOptions& options, const Tally& tally) {
  Json json = {{"report_version", kReportVersion}, {"roomcut", version()}, {"input", tally.input}};
  json.update(Json::parse(describe_run(options, tally)));
  write_file(path, to_text(json));
}

}  // namespace roomcut::batch
