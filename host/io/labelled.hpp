// What the writers of clouds take: every field of a scan, whatever its file was, and the labels.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "host/io/cloud_data.hpp"
#include "host/io/label_spans.hpp"
#include "host/io/output_file.hpp"

namespace roomcut::io {

struct Labelled {
  const Contents& contents;
  LabelSpans labels;
  const std::uint8_t* rgb = nullptr;  ///< as in a CloudView
  std::size_t rgb_stride = 0;

  std::size_t size() const { return contents.points.rows; }
};

/// A run of a scan's points, with all their fields.
struct Slab : Table {
  std::size_t first = 0;  ///< the point that row 0 is
};

/// The fields that each slab has.
std::vector<Field> all_fields(const Contents& contents);

/// Goes through the points in order. There is only one slab unless the records must be converted, as LAS's
/// must.
void for_each_slab(const Contents& contents, ThreadPool& pool, const std::function<void(const Slab&)>& task);

/// Whether `test(slab, row)` holds for every point.
bool holds_for_all(const Contents& contents, ThreadPool& pool,
                   const std::function<bool(const Table&, std::size_t)>& test);

/// Where each record of `element` starts, then where the last ends.
std::vector<std::size_t> record_starts(const Element& element);

/// Null unless the points have columns of words.
const Element* find_words(const Contents& contents);

/// What a scan may have beside its points' numbers.
struct Extras {
  bool lists = false;
  bool elements = false;  ///< such as faces
  bool words = false;
  bool grid = false;
  bool lone_station = false;
  bool stations = false;
  bool coordinate_system = false;
};

/// Adds a note that `holder` cannot hold those of the scan's extras that are not `held`.
void note_left_out(const Contents& contents, std::string_view holder, const Extras& held,
                   std::vector<std::string>& notes);

// Each fills `file` without committing it, and returns what it could not keep.
std::vector<std::string> write_ply(OutputFile& file, const Labelled& scan, ThreadPool& pool);
std::vector<std::string> write_pcd(OutputFile& file, const Labelled& scan, ThreadPool& pool);
std::vector<std::string> write_csv(OutputFile& file, const Labelled& scan, ThreadPool& pool);
std::vector<std::string> write_las(OutputFile& file, const Labelled& scan, ThreadPool& pool);
std::vector<std::string> write_laz(OutputFile& file, const Labelled& scan, ThreadPool& pool);
std::vector<std::string> write_npy(OutputFile& file, const Labelled& scan, ThreadPool& pool);

}  // namespace roomcut::io
