// Reads back the labels that host/io/ writes.
#include "host/io/blocks.hpp"
#include "host/io/columns.hpp"
#include "host/io/failure.hpp"
#include "host/io/input_file.hpp"
#include "host/io/label_column.hpp"
#include "host/io/npy_header.hpp"
#include "host/io/words.hpp"
#include "roomcut/graph_files.hpp"

namespace roomcut {
namespace {

/// Fills the labels from `first` on, of `size` in all.
void take_labels(const io::Table& table, const io::Triple& fields, std::size_t first, std::size_t size,
                 Labels& labels, ThreadPool& pool) {
  labels.part.resize(size);
  labels.object.resize(size);
  labels.structure.resize(size);
  io::for_each_block(pool, table.rows, table.stride, [&](std::size_t begin, std::size_t end) {
    io::copy_labels(table, *fields[0], begin, end, first, labels.part.data());
    io::copy_labels(table, *fields[1], begin, end, first, labels.object.data());
    io::copy_labels(table, *fields[2], begin, end, first, labels.structure.data());
  });
}

Labels read_npy_labels(const std::filesystem::path& path, unsigned threads) {
  const io::InputFile file(path);
  const io::NpyHeader header = io::parse_npy_header(file.text());
  io::Table table = header.item;
  const auto fields = table.find(io::kLabelNames);
  if (!fields || header.big_endian || (header.fortran_order && header.shape.size() > 1))
    io::refuse("labels must be a little-endian array in C order with the fields part, object and structure");
  table.rows = io::count_labels(header, file.text());
  table.records = file.share(file.text().substr(header.bytes));
  Labels labels;
  ThreadPool pool(threads);
  take_labels(table, *fields, 0, table.rows, labels, pool);
  return labels;
}

}  // namespace

std::optional<Labels> labels_of(const Cloud& cloud, unsigned threads) {
  const io::Contents& contents = cloud.data().contents;
  io::Table layout;
  layout.fields = io::all_fields(contents);
  auto fields = layout.find(io::kPlyLabelNames);
  if (!fields) fields = layout.find(io::kLabelNames);
  if (!fields) return std::nullopt;
  Labels labels;
  ThreadPool pool(threads);
  io::for_each_slab(contents, pool, [&](const io::Slab& slab) {
    take_labels(slab, *fields, slab.first, cloud.size(), labels, pool);
  });
  return labels;
}

Labels read_labels(const std::filesystem::path& path, unsigned threads) {
  if (io::lower_case(path.extension().string()) == ".npy")
    return io::in_place(path.string(), [&] { return read_npy_labels(path, threads); });
  const Cloud cloud = read_cloud(path, threads);
  auto labels = io::in_place(path.string(), [&] { return labels_of(cloud, threads); });
  if (!labels)
    io::refuse("{}: has no fields part, object and structure; name an output of `roomcut segment`",
               path.string());
  return std::move(*labels);
}

}  // namespace roomcut
