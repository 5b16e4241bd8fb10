// Arrays as scans, and scans' files.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "host/io/cloud_data.hpp"
#include "host/io/colors.hpp"
#include "host/outputs/writers.hpp"
#include "python/src/handles.hpp"
#include "roomcut/graph_files.hpp"
#include "roomcut/truth.hpp"

namespace roomcut::python {
namespace {

namespace fs = std::filesystem;
using namespace nb::literals;

/// NumPy's names, in the order of io::Scalar.
const std::vector<std::string> kScalarNames{"i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"};

/// Where the rows of an array lie. Steps are in bytes.
struct Rows {
  const std::byte* first = nullptr;
  std::size_t count = 0, step = 0, item_bytes = 0, item_step = 0;
  bool on_device = false;

  Precision precision() const {
    return item_bytes == sizeof(float) ? Precision::kFloat32 : Precision::kFloat64;
  }
};

/// DLPack counts strides in elements, so it cannot describe a field of packed records; a buffer can.
Rows rows_of(nb::handle given) {
  Rows rows;
  if (given.is_none()) return rows;
  if (nb::hasattr(given, "__array_interface__")) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(given.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nb::python_error();
    const auto size = [](Py_ssize_t signed_size) { return static_cast<std::size_t>(signed_size); };
    rows = {static_cast<const std::byte*>(buffer.buf), size(buffer.shape[0]), size(buffer.strides[0]),
            size(buffer.itemsize), size(buffer.strides[buffer.ndim - 1])};
    PyBuffer_Release(&buffer);
  } else {
    const auto tensor = nb::cast<nb::ndarray<nb::ro, nb::ndim<2>>>(given, false);
    const std::size_t bytes = tensor.itemsize();
    rows = {static_cast<const std::byte*>(tensor.data()),
            tensor.shape(0),
            tensor.stride(0) * bytes,
            bytes,
            bytes,
            tensor.device_type() != nb::device::cpu::value};
  }
  if (rows.count <= 1) rows.step = std::max(rows.item_bytes, 3 * rows.item_step);
  return rows;
}

View view_of(nb::handle points, nb::handle colors, nb::handle normals, nb::handle unit,
             const nb::list& stations) {
  const Rows xyz = rows_of(points);
  const Rows rgb = rows_of(colors);
  const Rows normal = rows_of(normals);
  View view;
  view.arrays.size = xyz.count;
  view.arrays.xyz = xyz.first;
  view.arrays.xyz_stride = xyz.step;
  view.arrays.precision = xyz.precision();
  view.arrays.rgb = reinterpret_cast<const std::uint8_t*>(rgb.first);
  view.arrays.rgb_stride = rgb.step;
  view.arrays.normals = normal.first;
  view.arrays.normal_stride = normal.step;
  view.arrays.normal_precision = normal.precision();
  view.arrays.on_device = xyz.on_device;
  view.arrays.unit = static_cast<Unit>(choice("unit", unit, batch::value_names(Unit{})));
  for (const nb::handle station : stations)
    view.stations.push_back({nb::cast<std::size_t>(station[0]), xyz_of(station[1])});
  return view;
}

io::Scalar scalar_of(nb::handle name) {
  return static_cast<io::Scalar>(choice("a field's type", name, kScalarNames));
}

/// Colours of any type and range as bytes, by the rule that files are read with.
nb::object colors_as_bytes(nb::handle colors, nb::handle type) {
  const Rows rows = rows_of(colors);
  io::Table table{
      .fields{}, .rows = rows.count, .stride = rows.step, .records{{}, {rows.first, rows.count * rows.step}}};
  for (std::size_t channel = 0; channel < 3; ++channel)
    table.fields.push_back(
        {std::string(io::kColorNames[channel]), scalar_of(type), channel * rows.item_step});
  const io::Bytes bytes = without_gil([&] {
    ThreadPool pool(0);
    return io::colors_as_bytes(table, *io::find_colors(table, pool), pool);
  });
  return array(reinterpret_cast<const std::uint8_t*>(bytes.span.data()), {rows.count, 3}, owner_of(bytes));
}

/// `columns` has the name, type and offset of each field of the packed `records`, which are not copied.
Cloud cloud_of_records(nb::handle records, const nb::list& columns, const View* like) {
  const Rows rows = rows_of(records);
  io::Contents contents;
  contents.points.rows = rows.count;
  contents.points.stride = rows.item_bytes;
  contents.points.records.span = {rows.first, rows.count * rows.item_bytes};
  for (const nb::handle column : columns) {
    contents.points.fields.push_back(
        {nb::cast<std::string>(column[0]), scalar_of(column[1]), nb::cast<std::size_t>(column[2])});
  }
  if (like != nullptr) {
    contents.stations = like->stations;
    contents.unit = like->arrays.unit;
  }
  return without_gil([&] {
    ThreadPool pool(0);
    return io::make_cloud(std::move(contents), {}, pool);
  });
}

/// The arguments of numpy.ndarray, but for the shape, that show three values a point.
nb::object triples(const void* first, std::size_t count, std::size_t step, std::size_t item_bytes,
                   nb::handle owner) {
  if (first == nullptr) return nb::none();
  const std::size_t bytes = count == 0 ? 0 : ((count - 1) * step) + (3 * item_bytes);
  return fields({{"dtype", item_bytes == 1               ? "u1"
                           : item_bytes == sizeof(float) ? "f4"
                                                         : "f8"},
                 {"buffer", array(static_cast<const std::uint8_t*>(first), {bytes}, owner)},
                 {"strides", nb::make_tuple(step, item_bytes)}});
}

nb::dict describe(nb::pointer_and_handle<Cloud> cloud) {
  const CloudView view = cloud.p->view();
  const io::Table& table = cloud.p->data().contents.points;
  const auto bytes_in = [](Precision precision) {
    return precision == Precision::kFloat32 ? sizeof(float) : sizeof(double);
  };
  const auto column = [](const io::Field& field) {
    return nb::make_tuple(text(field.name), kScalarNames[static_cast<std::size_t>(field.type)], field.offset);
  };
  const auto station = [](const Station& one) {
    return nb::make_tuple(one.first_point, value(one.position));
  };
  const auto* const records = reinterpret_cast<const std::uint8_t*>(table.records.span.data());
  return fields({{"size", view.size},
                 {"points", triples(view.xyz, view.size, view.xyz_stride, bytes_in(view.precision), cloud.h)},
                 {"colors", triples(view.rgb, view.size, view.rgb_stride, 1, cloud.h)},
                 {"normals", triples(view.normals, view.size, view.normal_stride,
                                     bytes_in(view.normal_precision), cloud.h)},
                 {"unit", name_of(view.unit)},
                 {"stations", list_of(view.stations, station)},
                 {"records", array(records, {table.rows * table.stride}, cloud.h)},
                 {"record_bytes", table.stride},
                 {"columns", list_of(table.fields, column)}});
}

nb::object truth_value(const Cloud& cloud) {
  auto truth = without_gil([&] { return truth_of(cloud); });
  if (!truth) return nb::none();
  return record("Truth", {{"object", adopt(truth->object)},
                          {"category", adopt(truth->category)},
                          {"structure", adopt(truth->structure)},
                          {"class_names", list_of(truth->class_names, text)}});
}

HeldLabels labels_of_arrays(const Packed& part, const Packed& object, const Packed& structure,
                            nb::handle frame) {
  return {part, object, structure, frame_of(frame)};
}

void bind_files(nb::module_& module) {
  module.def("read_cloud", read_cloud, nb::call_guard<nb::gil_scoped_release>());
  module.def("read_labels", [](const fs::path& path, unsigned threads) {
    return labels_value(without_gil([&] { return read_labels(path, threads); }));
  });
  module.def("write_labels", [](const fs::path& path, const Cloud& cloud, const HeldLabels& labels,
                                unsigned threads) {
    return list_of(without_gil([&] { return write_label_spans(path, cloud, labels.spans(), threads); }),
                   message);
  });
  module.def("write_objects", [](const fs::path& folder, const Cloud& cloud, const HeldLabels& labels,
                                 const std::vector<std::string>& formats, unsigned threads) {
    return list_of(
        without_gil([&] { return write_object_spans(folder, cloud, labels.spans(), formats, threads); }),
        message);
  });
  module.def("write_graph", [](const fs::path& path, const Cloud& cloud, const HeldLabels& labels,
                               const SceneGraph& graph, unsigned threads) {
    without_gil([&] { write_graph(path, cloud, labels.spans().copy(), graph, threads); });
  });
}

}  // namespace

nb::object labels_value(Labels labels) {
  return record("Labels", {{"part", adopt(labels.part)},
                           {"object", adopt(labels.object)},
                           {"structure", adopt(labels.structure)}});
}

void bind_clouds(nb::module_& module) {
  const nb::class_<View> view(module, "View");
  const nb::class_<HeldLabels> labels(module, "Labels");
  nb::class_<Cloud>(module, "Cloud").def("describe", describe).def("truth", truth_value);
  module.def("view_of", view_of, "points"_a, "colors"_a.none(), "normals"_a.none(), "unit"_a.none(),
             "stations"_a);
  module.def("colors_as_bytes", colors_as_bytes);
  module.def("cloud_of_records", cloud_of_records, "records"_a, "columns"_a, "like"_a.none(),
             nb::keep_alive<0, 1>());
  module.def("labels_of_arrays", labels_of_arrays);
  bind_files(module);
}

}  // namespace roomcut::python
