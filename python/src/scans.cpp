// The engine, and what it finds in scans.
#include "python/src/handles.hpp"

namespace roomcut::python {
namespace {

using namespace nb::literals;

// Taking the GIL from a busy thread costs 5 ms, so Ctrl-C is looked for no more often than this.
constexpr std::chrono::milliseconds kSignalInterval{200};

nb::list corners(const std::vector<Xyz>& ring) {
  return list_of(ring, [](const Xyz& corner) { return value(corner); });
}

nb::list polygons(const std::vector<Polygon>& pieces) {
  return list_of(pieces, [](const Polygon& piece) {
    return record("Polygon",
                  {{"boundary", corners(piece.boundary)}, {"holes", list_of(piece.holes, corners)}});
  });
}

nb::object object_value(const MeasuredObject& object) {
  return record("Object", {{"id", object.id},
                           {"structure", object.structure},
                           {"storey", object.storey},
                           {"points", object.points},
                           {"centroid", object.centroid},
                           {"box", object.box},
                           {"footprint", polygons(object.footprint)}});
}

nb::object plane_value(const MeasuredPlane& plane) {
  return record("Plane", {{"object", plane.object},
                          {"structure", plane.structure},
                          {"normal", plane.normal},
                          {"offset", plane.offset},
                          {"outline", polygons(plane.outline)},
                          {"area", plane.area},
                          {"scanned_area", plane.scanned_area},
                          {"rms_residual", plane.rms_residual},
                          {"max_residual", plane.max_residual}});
}

nb::object storey_value(const Storey& storey) {
  const auto line = [](const WallLine& wall) {
    return record("WallLine", {{"object", wall.object}, {"start", wall.from}, {"end", wall.to}});
  };
  return record("Storey", {{"elevation", storey.elevation},
                           {"height", storey.height},
                           {"floors", list_of(storey.floors, std::identity())},
                           {"ceilings", list_of(storey.ceilings, std::identity())},
                           {"wall_lines", list_of(storey.wall_lines, line)}});
}

nb::object geometry_value(const Geometry& geometry) {
  return record("Geometry", {{"frame", geometry.frame},
                             {"storeys", list_of(geometry.storeys, storey_value)},
                             {"objects", list_of(geometry.objects, object_value)},
                             {"planes", list_of(geometry.planes, plane_value)}});
}

nb::object node_value(const Node& node) {
  return record("Node", {{"kind", name_of(node.kind)},
                         {"type", name_of(node.type)},
                         {"object", node.object},
                         {"part", node.part},
                         {"storey", node.storey},
                         {"points", node.points},
                         {"centroid", node.centroid},
                         {"box", node.box},
                         {"area", node.area},
                         {"volume", node.volume},
                         {"size_class", node.size_class}});
}

nb::object edge_value(const Edge& edge) {
  return record("Edge", {{"source", edge.source},
                         {"relation", name_of(edge.relation)},
                         {"target", edge.target},
                         {"distance", edge.distance}});
}

nb::object segment(Runner& runner, const View& view, const SegmentOptions& options, nb::handle progress) {
  Report report;
  Labels labels =
      runner.run(progress, [&](auto& engine) { return engine->segment(view.get(), options, &report); });
  const nb::object frame = value(labels.frame);
  nb::object made = labels_value(std::move(labels));
  made.attr("frame") = frame;
  made.attr("report") = value(report);
  return made;
}

/// A packed tensor on any device.
template <class T>
using Tensor = nb::ndarray<T, nb::ndim<1>, nb::c_contig>;

/// Returns the frame and the report.
nb::tuple segment_into(Runner& runner, const View& view, const SegmentOptions& options, nb::handle progress,
                       const Tensor<std::int32_t>& part, const Tensor<std::int32_t>& object,
                       const Tensor<std::uint8_t>& structure) {
  const LabelBuffers labels{{part.data(), part.size()},
                            {object.data(), object.size()},
                            {structure.data(), structure.size()},
                            part.device_type() != nb::device::cpu::value};
  Report report;
  const Frame frame = runner.run(
      progress, [&](auto& engine) { return engine->segment_into(view.get(), labels, options, &report); });
  return nb::make_tuple(value(frame), value(report));
}

nb::object inspect(Runner& runner, const View& view, const SegmentOptions& options) {
  const Inspection found =
      runner.run(nb::none(), [&](auto& engine) { return engine->inspect(view.get(), options); });
  return record("Inspection", {{"frame", found.frame}, {"spacing_m", found.spacing_m}});
}

nb::object measure(Runner& runner, const View& view, const HeldLabels& labels) {
  return geometry_value(runner.run(
      nb::none(), [&](auto& engine) { return engine->measure(view.get(), labels.spans().copy()); }));
}

nb::object relate(Runner& runner, const View& view, const HeldLabels& labels, nb::handle rules) {
  const auto chosen = static_cast<Rules>(choice("rules", rules, batch::value_names(Rules{})));
  const nb::object native = nb::cast(runner.run(
      nb::none(), [&](auto& engine) { return engine->relate(view.get(), labels.spans().copy(), chosen); }));
  const auto& graph = nb::cast<const SceneGraph&>(native);
  return record("SceneGraph", {{"rules", rules},
                               {"touch_m", graph.touch_m},
                               {"nodes", list_of(graph.nodes, node_value)},
                               {"edges", list_of(graph.edges, edge_value)},
                               {"geometry", geometry_value(graph.geometry)},
                               {"_native", native}});
}

nb::list devices() {
  return list_of(without_gil(list_devices), [](const DeviceInfo& device) {
    return record("Device",
                  {{"id", device.id}, {"usable", device.usable}, {"description", device.description}});
  });
}

}  // namespace

Runner::Runner(const std::string& device, unsigned threads)
    : engine_(without_gil([&] {
        return Engine({device, threads,
                       [watch = watch_](std::string_view stage, double done) { watch->hear(stage, done); }});
      })) {}

void Runner::Watch::hear(std::string_view stage, double done) {
  const auto now = std::chrono::steady_clock::now();
  if (progress.is_none() && now - checked < kSignalInterval) return;
  checked = now;
  const nb::gil_scoped_acquire acquired;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  if (!progress.is_none()) progress(text(stage), done);
}

void bind_scans(nb::module_& module) {
  const nb::class_<SegmentOptions> options(module, "SegmentOptions");
  const nb::class_<SceneGraph> graph(module, "SceneGraph");
  nb::class_<Runner>(module, "Engine")
      .def(nb::init<const std::string&, unsigned>())
      .def("segment", segment, "view"_a, "options"_a, "progress"_a.none())
      .def("segment_into", segment_into, "view"_a, "options"_a, "progress"_a.none(), "part"_a.noconvert(),
           "object"_a.noconvert(), "structure"_a.noconvert())
      .def("inspect", inspect)
      .def("measure", measure)
      .def("relate", relate, "view"_a, "labels"_a, "rules"_a.none());
  module.def("segment_options", segment_options);
  module.def("devices", devices);
}

}  // namespace roomcut::python
