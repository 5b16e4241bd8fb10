// Every size and offset is in the ZIP64 fields, so a file of any size takes the same path.
#include "host/outputs/npz_writer.hpp"

#include <fmt/format.h>
#include <libdeflate.h>

#include "host/io/zip.hpp"

namespace roomcut::io {
namespace {

using namespace zip;

constexpr U16 kZip64Version = 45;
constexpr U16 kFirstDay = 0x21;  // 1 January 1980

template <class... Numbers>
std::string packed(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return bytes;
}

}  // namespace

void write_npz(OutputFile& file, std::span<const NamedArray> arrays) {
  std::string directory;
  U64 at = 0;
  for (const NamedArray& array : arrays) {
    const std::string name = array.name + ".npy";
    const std::string header = header_for(fmt::format("'{}'", array.type), array.shape);
    const U64 size = header.size() + array.values.size();
    U32 checksum = libdeflate_crc32(0, header.data(), header.size());
    if (!array.values.empty())
      checksum = libdeflate_crc32(checksum, array.values.data(), array.values.size());
    const std::string common = packed(kZip64Version, U16{0}, U16{0}, U16{0}, kFirstDay, checksum, kSeeZip64,
                                      kSeeZip64, static_cast<U16>(name.size()));
    const std::string lead = fmt::format("{}{}{}{}{}{}", kLocal, common, packed(U16{20}), name,
                                         packed(kZip64Field, U16{16}, size, size), header);
    directory += fmt::format("{}{}{}{}{}{}", kEntry, packed(kZip64Version), common,
                             packed(U16{28}, U16{0}, U16{0}, U16{0}, U32{0}, kSeeZip64), name,
                             packed(kZip64Field, U16{24}, size, size, at));
    file.write_at(at, lead);
    file.write_at(at + lead.size(), array.values);
    at += lead.size() + array.values.size();
  }
  const U64 count = arrays.size();
  const U64 size = directory.size();
  directory += std::string(kEnd64) +
               packed(U64{44}, kZip64Version, kZip64Version, U32{0}, U32{0}, count, count, size, at);
  directory += std::string(kLocator) + packed(U32{0}, at + size, U32{1});
  directory += std::string(kEnd) + packed(U16{0}, U16{0}, static_cast<U16>(count), static_cast<U16>(count),
                                          kSeeZip64, kSeeZip64, U16{0});
  file.write_at(at, directory);
}

}  // namespace roomcut::io
