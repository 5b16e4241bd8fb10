#include "host/io/object_splitter.hpp"

#include <unordered_map>
#include <utility>

#include "host/io/las.hpp"
#include "host/io/stations.hpp"

namespace roomcut::io {
namespace {

using Rows = std::span<const std::uint32_t>;

Bytes gather(const void* in, std::size_t stride, std::size_t bytes, Rows rows) {
  Bytes gathered;
  std::byte* out = gathered.allocate(rows.size() * bytes);
  for (const std::size_t row : rows)
    out = std::copy_n(static_cast<const std::byte*>(in) + (row * stride), bytes, out);
  return gathered;
}

template <class T>
Buffer<T> gather(std::span<const T> values, Rows rows) {
  Buffer<T> gathered(rows.size());
  std::ranges::transform(rows, gathered.begin(), [&](std::size_t row) { return values[row]; });
  return gathered;
}

/// Also sets where each of the gathered records starts.
Element gather(Element element, std::span<const std::size_t> starts, Rows rows,
               Buffer<std::size_t>& new_starts) {
  new_starts.resize(rows.size() + 1);
  new_starts[0] = 0;
  for (std::size_t i = 0; i < rows.size(); ++i)
    new_starts[i + 1] = new_starts[i] + starts[rows[i] + 1] - starts[rows[i]];
  const Bytes in = element.records;
  std::byte* out = element.records.allocate(new_starts.back());
  for (const std::size_t row : rows)
    out = std::copy(in.span.data() + starts[row], in.span.data() + starts[row + 1], out);
  element.rows = rows.size();
  return element;
}

std::vector<Station> stations_of(Rows rows, const std::vector<Station>& all) {
  std::vector<Station> own;
  for (auto row = rows.begin(); row != rows.end() && !all.empty();) {
    const auto next = std::ranges::upper_bound(all.begin() + 1, all.end(), *row, {}, &Station::first_point);
    own.push_back({static_cast<std::size_t>(row - rows.begin()), next[-1].position});
    row = next == all.end() ? rows.end() : std::lower_bound(row, rows.end(), next->first_point);
  }
  return own;
}

bool describes_grid(std::string_view comment) {
  return comment.starts_with("comment pcd width") || comment.starts_with("comment pcd height") ||
         comment.starts_with("obj_info num_");
}

}  // namespace

// A counting sort. Ids may have any gaps, so they are looked up, though seldom: neighbours share theirs.
ObjectSplitter::ObjectSplitter(const Labelled& scan, ThreadPool& pool) : scan_(scan) {
  std::unordered_map<std::int32_t, std::size_t> places;
  const auto for_each_labelled = [&](const auto& visit) {
    std::int32_t last = 0;
    std::size_t* place = nullptr;
    for (std::size_t row = 0; row < scan.size(); ++row) {
      const std::int32_t id = scan.labels.object[row];
      if (id <= 0) continue;
      if (id != last) place = &places[last = id];
      visit(row, *place);
    }
  };
  for_each_labelled([](std::size_t /*row*/, std::size_t& count) { ++count; });
  rows_.resize(scan.size());
  std::size_t start = 0;
  for (auto& [id, count] : places) {
    objects_.emplace_back(&rows_[start], count);
    start += std::exchange(count, start);
  }
  for_each_labelled([&](std::size_t row, std::size_t& place) { rows_[place++] = row; });
  std::ranges::sort(objects_, std::greater(), [](Rows rows) { return std::pair(rows.size(), rows[0]); });

  if (scan.contents.las) las_records_ = scan.contents.las->records(0, scan.size(), pool);
  if (const Element* const words = find_words(scan.contents)) word_starts_ = record_starts(*words);
}

ObjectSplitter::Piece ObjectSplitter::piece(std::size_t index) const {
  const Rows rows = objects_[index];
  const Contents& whole = scan_.contents;
  const LabelSpans& labels = scan_.labels;
  Piece piece;
  piece.labels.part = gather(labels.part, rows);
  piece.labels.object = gather(labels.object, rows);
  piece.labels.structure = gather(labels.structure, rows);
  piece.labels.frame = labels.frame;
  if (scan_.rgb != nullptr) piece.rgb = gather(scan_.rgb, scan_.rgb_stride, 3, rows);

  Contents& contents = piece.contents;
  const Table& points = whole.points;
  contents.points = {points.fields, rows.size(), points.stride,
                     gather(points.records.span.data(), points.stride, points.stride, rows)};
  if (!whole.list_starts.empty()) {
    contents.point_lists = gather(whole.point_lists, whole.list_starts, rows, contents.list_starts);
  }
  if (!word_starts_.empty()) {
    Buffer<std::size_t> unused;
    contents.others.push_back(gather(*find_words(whole), word_starts_, rows, unused));
  }
  std::ranges::remove_copy_if(whole.comments, std::back_inserter(contents.comments), describes_grid);
  keep_stations(stations_of(rows, whole.stations), contents);
  contents.viewpoint = whole.viewpoint;
  if (whole.sources.size() == 1) contents.sources = whole.sources;
  if (whole.las) {
    const std::size_t stride = whole.las->envelope.header.record_bytes;
    contents.las =
        std::make_shared<const LasOrigin>(LasOrigin{whole.las->file,
                                                    whole.las->envelope,
                                                    whole.las->fields,
                                                    {},
                                                    gather(las_records_.span.data(), stride, stride, rows)});
  }
  return piece;
}

}  // namespace roomcut::io
