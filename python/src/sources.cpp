// Cameras, and sources of RGB-D frames.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "host/sensors/sensor.hpp"
#include "python/src/handles.hpp"
#include "roomcut/sources.hpp"

namespace roomcut::python {
namespace {

namespace fs = std::filesystem;
using namespace nb::literals;
using OpenSource = ProcessBound<FrameSource>;

const std::vector<std::string> kDepthFormats{"uint16", "float", "sun", "disparity"};

/// Of a 4 x 4 matrix.
RigidTransform transform_of(nb::handle matrix) {
  RigidTransform transform;
  for (std::size_t row = 0; row < 3; ++row) {
    std::ranges::copy(xyz_of(matrix[row]), transform.rotation.begin() + (3 * row));
    transform.translation_m[row] = nb::cast<double>(matrix[row][3]);
  }
  return transform;
}

nb::object transform_value(const RigidTransform& transform) {
  const auto row = [&](std::size_t i) {
    const double* const r = &transform.rotation[3 * i];
    return nb::make_tuple(r[0], r[1], r[2], transform.translation_m[i]);
  };
  return nb::make_tuple(row(0), row(1), row(2), nb::make_tuple(0.0, 0.0, 0.0, 1.0));
}

Intrinsics lens_of(nb::handle lens) {
  const auto number = [&](const char* name) { return nb::cast<double>(lens.attr(name)); };
  auto k = nb::cast<std::vector<double>>(lens.attr("distortion"));
  k.resize(8);
  return {nb::cast<std::uint32_t>(lens.attr("width")),
          nb::cast<std::uint32_t>(lens.attr("height")),
          number("fx"),
          number("fy"),
          number("cx"),
          number("cy"),
          {k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7]}};
}

nb::object lens_value(const Intrinsics& lens) {
  const Distortion& d = lens.distortion;
  return record("Intrinsics",
                {{"fx", lens.fx},
                 {"fy", lens.fy},
                 {"cx", lens.cx},
                 {"cy", lens.cy},
                 {"width", lens.width},
                 {"height", lens.height},
                 {"distortion", nb::make_tuple(d.k1, d.k2, d.p1, d.p2, d.k3, d.k4, d.k5, d.k6)}});
}

DepthEncoding encoding_of(nb::handle name) {
  return static_cast<DepthEncoding>(choice("depth_format", name, kDepthFormats));
}

/// Of a Camera that leaves nothing open.
Camera camera_of(nb::handle camera) {
  Camera made{.depth = lens_of(camera.attr("depth")),
              .encoding = encoding_of(camera.attr("depth_format")),
              .depth_units_per_m = nb::cast<double>(camera.attr("depth_scale"))};
  if (const nb::object color = camera.attr("color"); !color.is_none())
    made.color = {lens_of(color), transform_of(camera.attr("depth_to_color"))};
  return made;
}

nb::object camera_value(const Camera& camera) {
  return record("Camera",
                {{"depth", lens_value(camera.depth)},
                 {"color", camera.color ? lens_value(camera.color->intrinsics) : nb::none()},
                 {"depth_to_color", transform_value(camera.color.value_or(ColorCamera{}).from_depth)},
                 {"depth_format", kDepthFormats[static_cast<std::size_t>(camera.encoding)]},
                 {"depth_scale", camera.depth_units_per_m}});
}

template <class Read>
auto maybe(nb::handle given, const Read& read) {
  return given.is_none() ? std::nullopt : std::optional(read(given));
}

double number_of(nb::handle number) { return nb::cast<double>(number); }
ImageSize size_of(nb::handle size) {
  return {nb::cast<std::uint32_t>(size[0]), nb::cast<std::uint32_t>(size[1])};
}

/// What the options make of images of these sizes, as if they came from files.
nb::object fit_camera(const nb::dict& options, nb::handle depth_size, bool floats, nb::handle color_size) {
  const auto [width, height] = size_of(depth_size);
  images::Image depth{.width = width,
                      .height = height,
                      .type = floats ? io::Scalar::kFloat32 : io::Scalar::kUint16,
                      .samples{}};
  const sensors::Sensor sensor(source_options(options), {});
  try {
    return camera_value(sensor.fit(depth, maybe(color_size, size_of)));
  } catch (const Error& misfit) {
    throw std::invalid_argument(std::string("depth, color and camera do not fit: ") + misfit.what());
  }
}

/// `depth` may also be an organised cloud. The Python side keeps the images alive.
RgbdView frame_view(const Camera& camera, const Packed& depth, const std::optional<Packed>& color,
                    const nb::tuple& hints) {
  const bool is_cloud = depth.ndim() == 3;
  return {.camera = camera,
          .depth = is_cloud ? nullptr : depth.data(),
          .xyz = is_cloud ? static_cast<const float*>(depth.data()) : nullptr,
          .rgb = color ? static_cast<const std::uint8_t*>(color->data()) : nullptr,
          .hints = {maybe(hints[0], xyz_of), maybe(hints[1], number_of), maybe(hints[2], transform_of),
                    maybe(hints[3], number_of)}};
}

nb::object judge_scale(const nb::dict& options, const RgbdView& frame) {
  frame.validate();
  const auto verdict = sensors::Sensor(source_options(options), {}).judge_scale(frame);
  return verdict ? nb::make_tuple(message(verdict->doubt), verdict->implausible) : nb::none();
}

nb::object next_frame(const OpenSource& source) {
  const SourceFrame* const frame = without_gil([&] { return source->next(); });
  if (frame == nullptr) return nb::none();
  if (frame->error) return fields({{"error", message(*frame->error)}});
  const auto& [camera, depth, xyz, rgb, hints] = frame->view;
  const std::size_t rows = camera.depth.height;
  const std::size_t columns = camera.depth.width;
  const Intrinsics& color = camera.color ? camera.color->intrinsics : camera.depth;
  const auto type =
      camera.encoding == DepthEncoding::kFloatMetres ? nb::dtype<float>() : nb::dtype<std::uint16_t>();
  return fields(
      {{"depth", xyz != nullptr ? array(xyz, {rows, columns, 3}) : array(depth, type, {rows, columns}, {})},
       {"color", rgb != nullptr ? array(rgb, {color.height, color.width, 3}) : nb::none()},
       {"camera", camera_value(camera)},
       {"gravity", hints.gravity ? value(*hints.gravity) : nb::none()},
       {"camera_height_m", hints.camera_height_m},
       {"pose", hints.pose ? transform_value(*hints.pose) : nb::none()},
       {"timestamp_s", hints.timestamp_s},
       {"name", frame->name},
       {"cloud", frame->cloud},
       {"notes", list_of(frame->notes, message)}});
}

}  // namespace

void bind_sources(nb::module_& module) {
  const nb::class_<Camera> camera(module, "Camera");
  const nb::class_<RgbdView> view(module, "RgbdView");
  module.def("camera_of", camera_of);
  module.def("fit_camera", fit_camera, "options"_a, "depth_size"_a, "floats"_a, "color_size"_a.none());
  module.def("frame_view", frame_view, "camera"_a, "depth"_a.noconvert(), "color"_a.noconvert().none(),
             "hints"_a);
  module.def("judge_scale", judge_scale);
  module.def("read_camera", [](const fs::path& path) { return camera_value(read_camera(path)); });
  module.def("camera_presets", camera_presets);

  nb::class_<OpenSource>(module, "Source")
      .def("next", next_frame)
      .def("stop", [](const OpenSource& source) { source->stop(); })
      .def("names", [](const OpenSource& source) { return list_of(source->names(), text); });
  module.def(
      "source_of_files",
      [](const nb::dict& given, const fs::path& depth, const std::optional<fs::path>& color) {
        const SourceOptions options = source_options(given);
        return OpenSource(without_gil([&] { return FrameSource::of_files(depth, color, options); }));
      },
      "options"_a, "depth"_a, "color"_a.none());
  module.def("source_of_recording", [](const nb::dict& given, const fs::path& folder) {
    const SourceOptions options = source_options(given);
    return OpenSource(without_gil([&] { return FrameSource::of_recording(folder, options); }));
  });
  module.def(
      "source_of_pipe",
      [](const nb::dict& given, int descriptor, nb::handle size) {
        const SourceOptions options = source_options(given);
        return OpenSource(FrameSource::of_pipe(descriptor, maybe(size, size_of), options.color, options));
      },
      "options"_a, "descriptor"_a, "size"_a.none());
  module.def("source_of_kinect", [](const nb::dict& given, int index) {
    const SourceOptions options = source_options(given);
    return OpenSource(without_gil([&] { return FrameSource::of_kinect(index, options); }));
  });
}

SourceOptions source_options(const nb::dict& given) {
  const auto get = [&](const char* name) { return given.get(name, nb::none()); };
  const auto path_of = [](nb::handle path) { return nb::cast<fs::path>(path); };
  return {.camera = maybe(get("camera"), path_of).value_or(""),
          .registered = get("registered").is(nb::bool_(true)),
          .encoding = maybe(get("depth_format"), encoding_of),
          .depth_units_per_m = maybe(get("depth_scale"), number_of),
          .color = !get("with_color").is(nb::bool_(false)),
          .poses = maybe(get("poses"), path_of),
          .gravity = maybe(get("gravity"), xyz_of),
          .camera_height_m = maybe(get("camera_height_m"), number_of),
          .threads = nb::cast<unsigned>(given.get("threads", nb::int_(0)))};
}

}  // namespace roomcut::python
