#include "host/eval/label_files.hpp"

#include <fmt/ranges.h>

#include "host/eval/label_table.hpp"
#include "host/eval/npz_reader.hpp"
#include "host/images/image.hpp"
#include "host/io/failure.hpp"
#include "host/io/input_file.hpp"
#include "host/io/labelled.hpp"
#include "host/io/npy_header.hpp"
#include "host/io/words.hpp"

namespace roomcut::eval {
namespace {

using Path = std::filesystem::path;
using Label = std::int64_t;

/// Values that lie a stride apart.
struct Run {
  const std::byte* first = nullptr;
  std::size_t count = 0;
  std::size_t stride = 0;
  io::Scalar type = io::Scalar::kInt64;
  bool big_endian = false;
  std::shared_ptr<const void> owner = nullptr;  ///< set if this is a whole field, which may be used in place
};

/// Hands each run of a field to the visitor, and returns the field's width.
using Runs = std::function<std::size_t(const std::function<void(const Run&)>&)>;

template <class Value>
void append(const Run& run, Buffer<Value>& values) {
  const std::size_t before = values.size();
  values.resize(before + run.count);
  io::with_type(run.type, [&]<class T>(T /*zero*/) {
    for (std::size_t i = 0; i < run.count; ++i) {
      auto bytes = io::load<std::array<std::byte, sizeof(T)>>(run.first + (i * run.stride));
      if (run.big_endian) std::ranges::reverse(bytes);
      const auto value = std::bit_cast<T>(bytes);
      if constexpr (std::is_integral_v<Value> &&
                    (std::is_floating_point_v<T> || std::is_same_v<T, std::uint64_t>)) {
        const auto real = static_cast<double>(value);
        if (!(std::abs(real) < 0x1p63) || real != std::floor(real))
          io::refuse("label {} is {}, not a whole number of 63 bits; are these the labels?",
                     io::grouped(before + i + 1), real);
      }
      values[before + i] = static_cast<Value>(value);  // NOLINT(bugprone-signed-char-misuse)
    }
  });
}

Ids labels_in(const Runs& runs) {
  Buffer<Label> gathered;
  Ids ids;
  const std::size_t width = runs([&](const Run& run) {
    if (!run.owner || run.big_endian || io::is_float(run.type) || run.type == io::Scalar::kUint64)
      return append(run, gathered);
    ids = {run.owner, run.first, run.count, run.stride, run.type};
  });
  ids.width = width;
  return ids.owner ? ids : Ids::owning(std::move(gathered), width);
}

Buffer<double> numbers_in(const Runs& runs) {
  Buffer<double> numbers;
  runs([&](const Run& run) { append(run, numbers); });
  return numbers;
}

LabelField field_of(std::string name, const Runs& runs) {
  return {std::move(name), [runs] { return labels_in(runs); }, [runs] { return numbers_in(runs); }};
}

/// Visits one field of a .npy file, row by row.
std::size_t visit_npy(std::string_view file, const std::shared_ptr<const void>& owner, std::size_t field,
                      const std::function<void(const Run&)>& visit) {
  const io::NpyHeader header = io::parse_npy_header(file);
  std::vector<std::size_t> lengths = header.shape;
  std::erase(lengths, 1);
  if (lengths.size() > 2) {
    io::refuse("the array's shape is ({}); save labels as (N) or (H, W)",
               fmt::format("{}", fmt::join(header.shape, ", ")));
  }
  const std::size_t count = io::count_labels(header, file);
  const std::size_t stride = header.item.stride;
  const io::Field& stored = header.item.fields[field];
  const auto* const first = reinterpret_cast<const std::byte*>(file.data()) + header.bytes + stored.offset;
  if (lengths.size() == 2 && header.fortran_order && count != 0) {
    for (std::size_t row = 0; row < lengths[0]; ++row)
      visit({first + (row * stride), lengths[1], lengths[0] * stride, stored.type, header.big_endian});
  } else {
    visit({first, count, stride, stored.type, header.big_endian, owner});
  }
  return lengths.size() == 2 ? lengths[1] : 0;
}

LabelFile open_npy(const io::InputFile& file) {
  const io::NpyHeader header = io::parse_npy_header(file.text());
  LabelFile opened;
  for (std::size_t f = 0; f < header.item.fields.size(); ++f) {
    opened.fields.push_back(field_of(
        header.structured ? header.item.fields[f].name : "",
        [file, f](const auto& visit) { return visit_npy(file.text(), file.share({}).owner, f, visit); }));
  }
  return opened;
}

LabelFile open_npz(const io::InputFile& file) {
  LabelFile opened;
  for (const ZipMember& member : list_zip(file.text())) {
    if (!member.name.ends_with(".npy")) continue;
    // `file` keeps what the member points into.
    opened.fields.push_back(field_of(
        std::string(member.name.substr(0, member.name.size() - 4)), [file, member](const auto& visit) {
          const auto array = std::make_shared<const std::string>(member.unpack());
          if (io::parse_npy_header(*array).structured)
            io::refuse("the array has fields; save it as .npy, or save each alone");
          return visit_npy(*array, array, 0, visit);
        }));
  }
  return opened;
}

constexpr Label kColored = Label{1} << 48;

/// One colour on black is a mask, as annotation tools save it.
void settle_mask(Buffer<Label>& labels) {
  const Label color = labels.empty() ? 0 : std::ranges::max(labels);
  if (color >= kColored && std::ranges::all_of(labels, [&](Label one) { return one == 0 || one == color; }))
    std::ranges::replace(labels, color, 1);
}

/// A grey is its value, and any other colour a label of its own.
LabelFile open_image(const io::InputFile& file) {
  return {{field_of("",
                    [file](const auto& visit) {
                      images::Image image;
                      images::decode_image(file.text(), image);
                      const std::size_t bytes = io::size_of(image.type);
                      const Run grey{image.samples.data(), image.pixels(), image.channels * bytes,
                                     image.type};
                      if (image.channels < 3) {
                        visit(grey);
                        return image.width;
                      }
                      Buffer<Label> labels(image.pixels());
                      for (std::size_t i = 0; i < labels.size(); ++i) {
                        const auto channel = [&](std::size_t c) {
                          return static_cast<Label>(
                              io::load_number(image.type, grey.first + (i * grey.stride) + (c * bytes)));
                        };
                        const auto [r, g, b] = std::array{channel(0), channel(1), channel(2)};
                        labels[i] = r == g && g == b ? r : kColored | r << 32 | g << 16 | b;
                      }
                      settle_mask(labels);
                      visit({std::as_bytes(std::span(labels)).data(), labels.size(), sizeof(Label),
                             io::Scalar::kInt64});
                      return image.width;
                    })},
          {}};
}

LabelFile open_table(const io::InputFile& file, const LabelTable& table) {
  LabelFile opened;
  for (std::size_t c = 0; c < table.names().size(); ++c) {
    // `file` keeps what the table points into.
    opened.fields.push_back(field_of(table.names()[c], [file, table, c](const auto& visit) {
      const std::vector<double> numbers = table.read(c);
      visit({std::as_bytes(std::span(numbers)).data(), numbers.size(), sizeof(double), io::Scalar::kFloat64});
      return 0;
    }));
  }
  return opened;
}

LabelFile open_cloud(const Cloud& cloud, unsigned threads) {
  LabelFile opened{{}, cloud};
  for (const io::Field& field : io::all_fields(cloud.data().contents)) {
    opened.fields.push_back(field_of(field.name, [cloud, field, threads](const auto& visit) {
      const io::Contents& contents = cloud.data().contents;
      ThreadPool pool(threads);
      io::for_each_slab(contents, pool, [&](const io::Slab& slab) {
        visit({slab.at(0, field), slab.rows, slab.stride, field.type});
      });
      return contents.grid ? contents.grid->width : 0;
    }));
  }
  return opened;
}

}  // namespace

const LabelField* LabelFile::find(std::string_view name) const {
  for (const std::string& wanted : {"scalar_" + io::lower_case(name), io::lower_case(name)}) {
    for (const LabelField& field : fields) {
      if (io::lower_case(field.name) == wanted) return &field;
    }
  }
  return nullptr;
}

LabelFile open_labels(const Path& path, unsigned threads) {
  const std::string extension = io::lower_case(path.extension().string());
  std::optional<LabelFile> opened = io::in_place(path.string(), [&]() -> std::optional<LabelFile> {
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) return {};
    if (extension == ".npz") return open_npz(io::InputFile(path));
    if (extension == ".npy") return open_npy(io::InputFile(path));
    if (extension == ".png" || extension == ".pgm") return open_image(io::InputFile(path));
    if (extension == ".jpg" || extension == ".jpeg")
      io::refuse("JPEG changes values, so it cannot hold labels; save them as PNG");
    if (extension != ".txt" && extension != ".csv" && extension != ".tsv" && extension != ".labels")
      return {};
    const io::InputFile file(path);
    if (const auto table = LabelTable::of(file.text())) return open_table(file, *table);
    if (extension == ".labels") io::refuse("it has several values a line; give one whole number a line");
    return {};
  });
  if (!opened) return open_cloud(read_cloud(path, threads), threads);
  if (extension == ".npy" && opened->find("x") != nullptr && opened->find("y") != nullptr &&
      opened->find("z") != nullptr)
    opened->cloud = read_cloud(path, threads);
  return std::move(*opened);
}

}  // namespace roomcut::eval
