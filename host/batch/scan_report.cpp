#include <type_traits>

#include "host/batch/json.hpp"
#include "host/batch/scan_task.hpp"
#include "host/batch/settings.hpp"

namespace roomcut::batch {
namespace {

Json describe(const SegmentOptions& options) {
  Json json;
  for_each_setting([&]<class T>(const char* name, T SegmentOptions::* member, const char* /*help*/) {
    const T value = options.*member;
    if constexpr (std::is_enum_v<T>) {
      json[name] = value_name(value);
    } else {
      json[name] = value;
    }
  });
  return json;
}

Json describe(const std::vector<Polygon>& pieces) {
  Json list = Json::array();
  for (const Polygon& piece : pieces) list.push_back({{"boundary", piece.boundary}, {"holes", piece.holes}});
  return list;
}

Json describe(const MeasuredObject& object) {
  const OrientedBox& box = object.box;
  return {{"id", object.id},
          {"structure", structure_name(object.structure)},
          {"storey", object.storey},
          {"points", object.points},
          {"centroid", object.centroid},
          {"box", {{"center", box.centre}, {"size", box.size}, {"axes", box.axes}}},
          {"footprint", describe(object.footprint)}};
}

Json describe(const MeasuredPlane& plane) {
  return {{"object", plane.object},
          {"structure", structure_name(plane.structure)},
          {"equation", {plane.normal[0], plane.normal[1], plane.normal[2], plane.offset}},
          {"area", plane.area},
          {"scanned_area", plane.scanned_area},
          {"rms_residual", plane.rms_residual},
          {"max_residual", plane.max_residual},
          {"outline", describe(plane.outline)}};
}

Json describe(const Storey& storey) {
  Json json = {{"elevation", storey.elevation},
               {"height", storey.height ? Json(*storey.height) : Json()},
               {"floors", storey.floors},
               {"ceilings", storey.ceilings},
               {"wall_lines", Json::array()}};
  for (const WallLine& line : storey.wall_lines)
    json["wall_lines"].push_back({{"object", line.object}, {"from", line.from}, {"to", line.to}});
  return json;
}

template <class Item>
Json describe_each(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe(item));
  return list;
}

}  // namespace

std::string describe_settings(const SegmentOptions& options) { return to_line(describe(options)); }

std::vector<std::pair<std::string, std::uint64_t>> counts_of(const Report& report) {
  return {{"points", report.points},
          {"valid_points", report.valid_points},
          {"labelled_points", report.labelled_points},
          {"voxels", report.voxels},
          {"patches", report.patches},
          {"undecided_patches", report.undecided_patches},
          {"planes", report.planes},
          {"profiles", report.profile_count},
          {"parts", report.parts},
          {"objects", report.objects},
          {"floors", report.floors},
          {"ceilings", report.ceilings},
          {"walls", report.walls}};
}

std::string describe_scan(const Report& report, const std::optional<Geometry>& geometry, double seconds) {
  Json json;
  json["device"] = report.device;
  json["settings"] = describe(report.settings);
  json["unit"] = name_of(report.frame.unit);
  json["unit_source"] = name_of(report.frame.unit_source);
  json["up_axis"] = name_of(report.frame.up_axis);
  json["up_axis_source"] = name_of(report.frame.up_source);
  json["up"] = report.frame.up();
  json["notes"] = report.notes;
  json["spacing_m"] = report.spacing_m;
  for (const auto& [name, count] : counts_of(report)) json["counts"][name] = count;
  for (const StageTime& time : report.stages)
    json["stages"].push_back({{"stage", time.stage}, {"seconds", time.seconds}});
  json["seconds"] = seconds;
  if (!geometry) return to_line(json);
  // An ordered object copies its members whenever it grows, so the long lists get their keys first.
  for (const char* key : {"storeys", "objects", "planes"}) json[key] = nullptr;
  json["storeys"] = describe_each(geometry->storeys);
  json["objects"] = describe_each(geometry->objects);
  json["planes"] = describe_each(geometry->planes);
  return to_line(json);
}

}  // namespace roomcut::batch
