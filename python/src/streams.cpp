// Streams of RGB-D frames, and their results.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "python/src/handles.hpp"
#include "roomcut/stream.hpp"
#include "roomcut/write_frame.hpp"

namespace roomcut::python {
namespace {

namespace fs = std::filesystem;
using namespace nb::literals;

/// Results that Python has let go of. Faulting in new pages would cost a tenth of a frame's time.
using Spares = std::vector<StreamResult>;
constexpr std::size_t kMostSpares = 4;

/// The GIL guards `spares`.
struct Result {
  explicit Result(std::shared_ptr<Spares> pool) : spares(std::move(pool)) {
    if (spares->empty()) return;
    held = std::move(spares->back());
    spares->pop_back();
  }
  Result(Result&&) = default;
  ~Result() {
    if (spares && spares->size() < kMostSpares) spares->push_back(std::move(held));
  }

  std::shared_ptr<Spares> spares;
  StreamResult held;
};

struct Stream {
  ProcessBound<FrameStream> frames;
  std::shared_ptr<Spares> spares = std::make_shared<Spares>();
};

Stream open_stream(const Runner& runner, const nb::dict& settings, const std::vector<fs::path>& outputs) {
  StreamOptions options;
  RgbdOptions& rgbd = options.rgbd;
  std::uint32_t expected_frames = 0;
  Keywords keywords(settings);
  keywords.read("rules", rgbd.rules);
  for (const auto& [name, flag] : {std::pair{"carry_over", &rgbd.carry_over},
                                   {"shapes", &rgbd.shapes},
                                   {"height", &rgbd.height},
                                   {"grid", &rgbd.grid},
                                   {"points", &rgbd.points},
                                   {"features", &rgbd.features},
                                   {"stages", &rgbd.stages},
                                   {"drop_late", &options.drop_late}})
    keywords.read(name, *flag);
  batch::for_each_grid_setting([&](const char* name, auto member, const char* /*help*/) {
    keywords.read(name, rgbd.grid_options.*member);
  });
  keywords.read("capacity", options.capacity);
  keywords.read("expected_frames", expected_frames);
  keywords.finish();
  options.expected_frames = expected_frames;
  for (const fs::path& output : outputs) request_output(output, rgbd);
  return {ProcessBound(without_gil([&] { return runner.engine()->open_stream(options); }))};
}

nb::object plane_value(const FramePlane& plane) {
  return record("FramePlane", {{"object", plane.object},
                               {"structure", plane.structure},
                               {"normal", plane.normal},
                               {"offset_m", plane.offset_m}});
}

nb::object object_value(const FrameObject& object) {
  const auto [left, top, right, bottom] = object.pixel_box;
  return record("FrameObject", {{"id", object.id},
                                {"structure", object.structure},
                                {"pixels", object.pixels},
                                {"centroid", object.centroid},
                                {"box", object.box},
                                {"pixel_box", nb::make_tuple(left, top, right, bottom)}});
}

nb::object grid_value(const OccupancyGrid& grid, nb::handle owner) {
  if (grid.cells.empty()) return nb::none();
  const auto* const cells = reinterpret_cast<const std::uint8_t*>(grid.cells.data());
  return record("Grid", {{"cells", array(cells, {grid.rows, grid.columns}, owner)},
                         {"cell_m", grid.cell_m},
                         {"origin", grid.origin},
                         {"right", grid.right},
                         {"forward", grid.forward}});
}

nb::object result_value(Result popped) {
  const nb::object native = nb::cast(std::move(popped));
  const StreamResult& result = nb::cast<const Result&>(native).held;
  const auto image = [&](const auto& values) {
    const std::size_t channels = values.size() / (std::size_t{result.height} * result.width);
    return channels == 0   ? nb::none()
           : channels == 1 ? array(values.data(), {result.height, result.width}, native)
                           : array(values.data(), {result.height, result.width, channels}, native);
  };
  return record("FrameResult", {{"part", image(result.part)},
                                {"object", image(result.object)},
                                {"structure", image(result.structure)},
                                {"valid_pixels", result.valid_pixels},
                                {"up", result.up},
                                {"floor", result.floor ? plane_value(*result.floor) : nb::none()},
                                {"floor_seen", result.floor_seen},
                                {"continues", result.continues},
                                {"height_m", image(result.height_m)},
                                {"grid", grid_value(result.grid, native)},
                                {"xyz", image(result.xyz)},
                                {"rgb", image(result.rgb)},
                                {"features", image(result.features)},
                                {"stages", result.stages},
                                {"index", result.index},
                                {"latency_s", result.latency_s},
                                {"compute_s", result.compute_s},
                                {"_native", native}});
}

/// With a `frame`, pushes that first, so that no interrupt can come between the two.
nb::object pop(const Stream& stream, bool wait, const RgbdView* frame) {
  Result result(stream.spares);
  const bool popped = without_gil([&] {
    if (frame != nullptr) stream.frames->push(*frame);
    return wait ? stream.frames->pop(result.held) : stream.frames->try_pop(result.held);
  });
  return popped ? result_value(std::move(result)) : nb::none();
}

}  // namespace

void bind_streams(nb::module_& module) {
  nb::class_<Result>(module, "FrameResult")
      .def("planes", [](const Result& result) { return list_of(result.held.planes, plane_value); })
      .def("objects", [](const Result& result) { return list_of(result.held.objects, object_value); })
      .def(
          "write",
          [](const Result& result, const fs::path& path, const Cloud* source) {
            return list_of(without_gil([&] { return write_frame(path, result.held, source); }), message);
          },
          "path"_a, "source"_a.none());
  nb::class_<Stream>(module, "Stream")
      .def(
          "push", [](const Stream& stream, const RgbdView& frame) { return stream.frames->push(frame); },
          nb::call_guard<nb::gil_scoped_release>())
      .def("pop", pop, "wait"_a, "frame"_a = nb::none())
      .def("forget", [](const Stream& stream) { stream.frames->forget(); })
      .def("close", [](const Stream& stream) { stream.frames->close(); })
      .def("full", [](const Stream& stream) { return stream.frames->full(); })
      .def("device", [](const Stream& stream) { return stream.frames->device_name(); })
      .def("counts", [](const Stream& stream) {
        const StreamCounts counts = stream.frames->counts();
        return nb::make_tuple(counts.pushed, counts.popped, counts.dropped);
      });
  module.def("open_stream", open_stream);
}

}  // namespace roomcut::python
