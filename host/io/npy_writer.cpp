#include "host/io/npy_writer.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "host/io/blocks.hpp"
#include "host/io/labelled.hpp"
#include "host/io/npy_header.hpp"

namespace roomcut::io {
// Format 1.0: a magic string, the dictionary's length in 16 bits, and the dictionary, padded to 64 bytes.
std::string header_for(std::string_view description, const Shape& shape) {
  constexpr std::string_view kVersion("\x01\x00", 2);
  constexpr std::size_t kHeaderBytes = 192;  // holds the longest shape
  constexpr std::size_t kDictionaryBytes =
      kHeaderBytes - kNpyMagic.size() - kVersion.size() - sizeof(std::uint16_t);
  std::string header(kNpyMagic);
  header += kVersion;
  header += {static_cast<char>(kDictionaryBytes), '\0'};
  header += fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}", description,
                        fmt::join(shape, ", "), shape.empty() ? "" : ",");
  header.resize(kHeaderBytes - 1, ' ');
  return header + '\n';
}

void write_npy_labels(OutputFile& file, const Shape& shape, const std::int32_t* part,
                      const std::int32_t* object, const std::uint8_t* structure, ThreadPool& pool) {
  constexpr std::size_t kRecordBytes = 12;
  // NumPy reads a nameless void field as padding.
  const std::string header =
      header_for("[('part', '<i4'), ('object', '<i4'), ('structure', '|u1'), ('', '|V3')]", shape);
  const std::size_t rows = std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
  const auto offset_of = [&](std::size_t row) { return header.size() + (row * kRecordBytes); };
  file.reserve(offset_of(rows));
  file.write_at(0, header);
  write_records(pool, file, rows, offset_of, [&](std::size_t begin, std::size_t end, std::byte* out) {
    // A store of bytes may alias anything, so the compiler would load the captured pointers for each row.
    const auto [parts, objects, structures] = std::tuple(part, object, structure);
    for (std::size_t row = begin; row < end; ++row) {
      out = store(out, parts[row]);
      out = store(out, objects[row]);
      out = store(out, std::uint32_t{structures[row]});  // with its three bytes of padding
    }
  });
}

void write_npy_array(OutputFile& file, const Shape& shape, std::string_view type,
                     std::span<const std::byte> values) {
  const std::string header = header_for(fmt::format("'{}'", type), shape);
  file.write_at(0, header);
  file.write_at(header.size(), values);
}

std::vector<std::string> write_npy(OutputFile& file, const Labelled& scan, ThreadPool& pool) {
  // Most of the time is the system's, which lets one thread at a time write to a file. A second packs
  // meanwhile.
  ThreadPool two(std::min(2U, pool.threads()));
  const LabelSpans& labels = scan.labels;
  write_npy_labels(file, {scan.size()}, labels.part.data(), labels.object.data(), labels.structure.data(),
                   two);
  return {};
}

}  // namespace roomcut::io
