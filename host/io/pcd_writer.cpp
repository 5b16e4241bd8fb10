#include "host/io/blocks.hpp"
#include "host/io/columns.hpp"
#include "host/io/failure.hpp"
#include "host/io/words.hpp"

namespace roomcut::io {
namespace {

constexpr Names kPclNormalNames{"normal_x", "normal_y", "normal_z"};

/// Empty unless all three are there.
std::vector<Field> find_fields(Columns& columns, const Names& names) {
  std::vector<Field> fields;
  for (const auto name : names) {
    const auto found =
        std::ranges::find(columns, name, [](const Column& one) { return lower_case(one.name); });
    if (found == columns.end()) return {};
    fields.push_back((find_column(columns, name) != nullptr ? *find_column(columns, name) : *found).from());
  }
  return fields;
}

bool fit_floats(const std::vector<Field>& fields, double tolerance, const Contents& contents,
                ThreadPool& pool) {
  if (std::ranges::all_of(fields, [](const Field& one) { return one.type == Scalar::kFloat32; })) return true;
  return holds_for_all(contents, pool, [&](const Table& slab, std::size_t row) {
    return std::ranges::none_of(fields, [&](const Field& field) {
      const double value = slab.number(row, field);
      return std::abs(value - static_cast<float>(value)) > tolerance;
    });
  });
}

/// PCL's point types and Open3D's older reader take only floats, under these `names`. Where that rounds, the
/// exact values follow.
void narrow_to_floats(Columns& columns, const std::vector<Field>& fields, const Names& names,
                      const Contents& contents, ThreadPool& pool, std::vector<std::string>& notes) {
  const bool exact = fit_floats(fields, 0, contents, pool);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].name != names[i]) displace(columns, names[i], notes);
    Column& column = *find_column(columns, fields[i].name);
    column.name = names[i];
    column.type = Scalar::kFloat32;
    if (exact) continue;
    const std::string name = fmt::format("{}_exact", names[i]);
    displace(columns, name, notes);
    columns.push_back({{name, fields[i].type, fields[i].offset}});
  }
  if (exact) return;
  notes.push_back(
      fmt::format("PCL reads {0}, {1} and {2} only as floats, so the exact values are in {0}_exact, "
                  "{1}_exact and {2}_exact",
                  names[0], names[1], names[2]));
}

/// PCL turns the packed colour back into red, green and blue, so no field may keep these names.
void pack_color(Columns& columns, std::vector<std::string>& notes) {
  if (find_column(columns, "rgb") != nullptr || find_column(columns, "rgba") != nullptr) return;
  const bool exact = has_colors_of(Scalar::kUint8, columns);
  bool renamed = false;
  for (const auto name : kColorNames) {
    if (exact) remove_column(columns, name);
    if (find_column(columns, name) == nullptr) continue;
    const std::string exact_name = fmt::format("{}_exact", name);
    displace(columns, exact_name, notes);
    find_column(columns, name)->name = exact_name;
    renamed = true;
  }
  if (renamed)
    notes.emplace_back(
        "PCL's rgb has 8 bits a channel, so the exact values are in red_exact, green_exact and blue_exact");
  columns.push_back({{"rgb", Scalar::kFloat32}, Column::Source::kPackedColor});
}

Columns columns_for_pcl(const Labelled& scan, ThreadPool& pool, std::vector<std::string>& notes) {
  constexpr double kMostRoundingM = 1e-4;  // a float keeps this up to 2 km from the origin
  const Contents& contents = scan.contents;
  Columns columns = kept_columns(contents, pool);
  const auto xyz = find_fields(columns, kCoordinateNames);
  if (fit_floats(xyz, kMostRoundingM / metres_in(scan.labels.frame.unit), contents, pool)) {
    narrow_to_floats(columns, xyz, kCoordinateNames, contents, pool, notes);
  } else {
    notes.emplace_back(
        "x, y and z are too large for floats and stay doubles, which PCL's point types and Open3D's legacy "
        "reader do not take; for those, shift the scan to its origin");
  }
  for (const Names& names : kNormalSpellings) {
    const auto normal = find_fields(columns, names);
    if (normal.empty()) continue;
    narrow_to_floats(columns, normal, kPclNormalNames, contents, pool, notes);
    break;
  }
  if (scan.rgb != nullptr) pack_color(columns, notes);
  displace(columns, "_", notes);  // PCD's name for padding
  add_labels(columns, kLabelNames, notes);
  add_pcl_label(columns, contents);
  return columns;
}

/// How many columns from `first` on are name_0, name_1 and so on, as a field with a COUNT is read.
std::size_t count_values(std::span<const Column> columns) {
  const Column& first = columns.front();
  if (!first.name.ends_with("_0") || first.name == "_0") return 1;
  const std::string stem = first.name.substr(0, first.name.size() - 1);
  std::size_t count = 1;
  while (count < columns.size() && columns[count].type == first.type &&
         columns[count].name == stem + std::to_string(count)) {
    ++count;
  }
  return count;
}

std::string declare_columns(std::span<const Column> columns, bool with_counts) {
  std::string names = "FIELDS";
  std::string sizes = "SIZE";
  std::string types = "TYPE";
  std::string counts = "COUNT";
  for (std::size_t count = 0; !columns.empty(); columns = columns.subspan(count)) {
    const Column& column = columns.front();
    count = with_counts ? count_values(columns) : 1;
    names += ' ' + column.name.substr(0, column.name.size() - (count > 1 ? 2 : 0));
    sizes += fmt::format(" {}", size_of(column.type));
    types += with_type(column.type, []<class T>(T /*zero*/) {
      return std::is_floating_point_v<T> ? " F" : std::is_signed_v<T> ? " I" : " U";
    });
    counts += fmt::format(" {}", count);
  }
  return fmt::format("{}\n{}\n{}\n{}\n", names, sizes, types, counts);
}

std::string header_for(const Contents& contents, const Columns& columns) {
  const std::size_t points = contents.points.rows;
  const Grid grid = contents.grid.value_or(Grid{points, 1});
  Viewpoint pose = contents.viewpoint;
  if (contents.stations.size() == 1 && std::isfinite(contents.stations[0].position[0])) {
    std::ranges::copy(contents.stations[0].position, pose.begin());
  }
  // Open3D reads only the first value of a field, so only fields that had a COUNT get one.
  const bool was_pcd =
      contents.sources.size() == 1 && lower_case(contents.sources[0].extension().string()) == ".pcd";
  std::string header =
      "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\n" + declare_columns(columns, was_pcd);
  header += fmt::format("WIDTH {}\nHEIGHT {}\nVIEWPOINT", grid.width, grid.height);
  for (const double number : pose) header += fmt::format(" {}", number);
  return header + fmt::format("\nPOINTS {}\nDATA binary\n", points);
}

}  // namespace

std::vector<std::string> write_pcd(OutputFile& file, const Labelled& scan, ThreadPool& pool) {
  std::vector<std::string> notes;
  note_left_out(scan.contents, "PCD", {.grid = true, .lone_station = true}, notes);
  Columns columns = columns_for_pcl(scan, pool, notes);
  const std::size_t stride = pack(columns);
  const std::string header = header_for(scan.contents, columns);
  file.reserve(header.size() + (scan.size() * stride));
  file.write_at(0, header);
  for_each_slab(scan.contents, pool, [&](const Slab& slab) {
    write_records(
        pool, file, slab.rows, [&](std::size_t row) { return header.size() + ((slab.first + row) * stride); },
        [&](std::size_t begin, std::size_t end, std::byte* out) {
          fill_columns(scan, slab, columns, begin, end, out, stride);
        });
  });
  return notes;
}

}  // namespace roomcut::io
