#include "host/io/annotations.hpp"

#include <map>

#include "host/io/blocks.hpp"
#include "host/io/failure.hpp"
#include "host/io/label_column.hpp"
#include "host/io/ply_header.hpp"
#include "host/io/records.hpp"
#include "host/io/words.hpp"
#include "roomcut/labels.hpp"
#include "roomcut/truth.hpp"

namespace roomcut {
namespace io {
namespace {

constexpr Names kTruthNames{"truth_object", "truth_class", "truth_structure"};

std::string class_lead(std::size_t number) { return fmt::format("{} {} ", kTruthNames[1], number); }

/// The last word decides, so a "shower wall" is a wall and a "wall hanging" is not.
std::uint8_t structure_of(std::string_view name) {
  constexpr std::array<std::string_view, 10> kSetInWalls{"door",       "doorframe",  "window", "board",
                                                         "whiteboard", "blackboard", "beam",   "column",
                                                         "pillar",     "windowsill"};
  const std::string plain = lower_case(plain_name(name));
  std::string_view word = std::string_view(plain).substr(plain.rfind('_') + 1);
  if (word.ends_with('s')) word.remove_suffix(1);
  if (word == "floor") return kFloor;
  if (word == "ceiling") return kCeiling;
  if (word == "wall") return kWall;
  return std::ranges::count(kSetInWalls, word) != 0 ? kNotScored : std::uint8_t{kOther};
}

template <class T>
Buffer<T> column_of(const Table& points, const Field& field) {
  Buffer<T> column(points.rows);
  copy_labels(points, field, 0, points.rows, 0, column.data());
  return column;
}

}  // namespace

void annotate(const Annotations& annotations, std::span<const std::string_view> usual_classes,
              Contents& contents, ThreadPool& pool) {
  std::map<std::string_view, std::int32_t> numbers;
  const auto number_of = [&](std::string_view name) {
    const auto [entry, added] = numbers.emplace(name, numbers.size() + 1);
    if (added) contents.comments.push_back(ply_comment(class_lead(numbers.size()) + std::string(name)));
    return entry->second;
  };
  for (const auto name : usual_classes) number_of(name);
  std::vector<std::pair<std::int32_t, std::uint8_t>> kinds{{0, kNotScored}};
  for (const std::string& name : annotations.object_classes)
    kinds.emplace_back(number_of(name), structure_of(name));

  Table& points = contents.points;
  const Bytes before = points.records;
  const std::size_t stride = points.stride;
  declare_field(points, kTruthNames[0], Scalar::kInt32, 1);
  declare_field(points, kTruthNames[1], Scalar::kInt32, 1);
  declare_field(points, kTruthNames[2], Scalar::kUint8, 1);
  std::byte* const records = points.records.allocate(points.rows * points.stride);
  for_each_block(pool, points.rows, points.stride, [&](std::size_t begin, std::size_t end) {
    std::byte* out = records + (begin * points.stride);
    for (std::size_t row = begin; row < end; ++row) {
      const std::int32_t object = annotations.objects[row];
      const auto [category, structure] = kinds[object];
      out = store(store(store(std::copy_n(&before.span[row * stride], stride, out), object), category),
                  structure);
    }
  });
}

}  // namespace io

std::optional<Truth> truth_of(const Cloud& cloud) {
  const io::Contents& contents = cloud.data().contents;
  const auto fields = contents.points.find(io::kTruthNames);
  if (!fields) return std::nullopt;
  Truth truth{io::column_of<std::int32_t>(contents.points, *(*fields)[0]),
              io::column_of<std::int32_t>(contents.points, *(*fields)[1]),
              io::column_of<std::uint8_t>(contents.points, *(*fields)[2]),
              {}};
  for (const std::string& comment : contents.comments) {
    const std::string lead = "comment " + io::class_lead(truth.class_names.size() + 1);
    if (comment.starts_with(lead)) truth.class_names.push_back(comment.substr(lead.size()));
  }
  return truth;
}

}  // namespace roomcut
