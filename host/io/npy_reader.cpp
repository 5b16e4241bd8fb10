#include <fmt/ranges.h>

#include <utility>

#include "host/io/column_names.hpp"
#include "host/io/failure.hpp"
#include "host/io/formats.hpp"
#include "host/io/npy_header.hpp"
#include "host/io/ply_body.hpp"
#include "host/io/records.hpp"

namespace roomcut::io {
namespace {

/// The lengths of the axes that run over points: one for a list, two for an image.
std::span<const std::size_t> grid_of(const NpyHeader& header) {
  // Three points with more values than this are far less likely than coordinates on the first axis.
  constexpr std::size_t kMostLikelyColumns = 16;
  const std::span<const std::size_t> shape = header.shape;
  if (header.structured && (shape.size() == 1 || shape.size() == 2)) return shape;
  if (!header.structured && (shape.size() == 2 || shape.size() == 3) && shape.back() >= 3 &&
      (shape.front() != 3 || shape.back() <= kMostLikelyColumns)) {
    return shape.first(shape.size() - 1);
  }
  const std::string lengths = fmt::format("{}", fmt::join(shape, ", "));
  refuse(
      "the array's shape is ({}), not {}; reshape or transpose it", lengths,
      header.structured ? "(N) or (H, W)" : "(N, C) or (H, W, C) with x, y and z first among the C values");
}

Table table_of_columns(Scalar type, std::size_t columns) {
  Table points;
  for (std::size_t i = 0; i < columns; ++i) declare_field(points, i < 3 ? kCoordinateNames[i] : "", type, 1);
  return points;
}

/// In Fortran order the first axis runs fastest, so a plain array's columns lie apart.
std::vector<Slot> fortran_slots(const Table& points, bool structured) {
  if (structured) return {{0, points.stride}};
  std::vector<Slot> slots;
  slots.reserve(points.fields.size());
  for (const Field& field : points.fields) slots.push_back({field.offset, size_of(field.type)});
  return slots;
}

}  // namespace

Contents read_npy(const InputFile& file, ThreadPool& pool) {
  const NpyHeader header = parse_npy_header(file.text());
  const auto grid = grid_of(header);
  Table points =
      header.structured ? header.item : table_of_columns(header.item.fields[0].type, header.shape.back());
  points.rows = count_items(grid);

  // A plain array's values have one size, so their bytes can be swapped before they are in order.
  const auto encoding = header.big_endian ? PlyEncoding::kBigEndian : PlyEncoding::kLittleEndian;
  PlyHeader ply = header_of_points(points, encoding, header.bytes, 0);
  read_binary_body(file, ply, pool);
  Bytes records = ply.elements.front().records;
  if (header.fortran_order) {
    const std::size_t height = grid.size() == 2 ? grid.front() : 1;
    records = interleave(points, fortran_slots(points, header.structured), records.span, height, pool);
  }

  Contents contents;
  contents.points = finished(std::move(points), std::move(records));
  if (!header.structured && contents.points.rows != 0) {
    name_columns_by_values(contents.points, ColumnHint::kNone, "save a structured array with fields");
  }
  return contents;
}

}  // namespace roomcut::io
