#include "host/eval/npz_reader.hpp"

#include <libdeflate.h>

#include <memory>

#include "host/io/failure.hpp"
#include "host/io/scalar.hpp"
#include "host/io/zip.hpp"

namespace roomcut::eval {
namespace {

using namespace io::zip;

[[noreturn]] void refuse_damage() {
  io::refuse("it is no whole .npz archive; was the copy cut short, or is it another format under this name?");
}

std::string_view piece(std::string_view bytes, U64 at, U64 size) {
  if (at > bytes.size() || size > bytes.size() - at) refuse_damage();
  return bytes.substr(at, size);
}

template <class T>
T number(std::string_view bytes, U64 at) {
  return io::load<T>(reinterpret_cast<const std::byte*>(piece(bytes, at, sizeof(T)).data()));
}

/// From a record with this signature to the end of the file.
std::string_view record(std::string_view file, U64 at, std::string_view signature) {
  if (piece(file, at, signature.size()) != signature) refuse_damage();
  return file.substr(at);
}

std::string_view find_directory(std::string_view file) {
  constexpr std::size_t kEndBytes = 22;
  constexpr std::size_t kLocatorBytes = 20;
  const std::size_t end =
      file.size() < kEndBytes ? std::string_view::npos : file.rfind(kEnd, file.size() - kEndBytes);
  if (end == std::string_view::npos) refuse_damage();
  if (end < kLocatorBytes || !file.substr(end - kLocatorBytes).starts_with(kLocator))
    return piece(file, number<U32>(file, end + 16), number<U32>(file, end + 12));
  const std::string_view end64 = record(file, number<U64>(file, end - kLocatorBytes + 8), kEnd64);
  return piece(file, number<U64>(end64, 48), number<U64>(end64, 40));
}

std::string_view zip64_field(std::string_view extras) {
  for (; extras.size() >= 4; extras.remove_prefix(4 + number<U16>(extras, 2))) {
    const std::string_view body = piece(extras, 4, number<U16>(extras, 2));
    if (number<U16>(extras, 0) == kZip64Field) return body;
  }
  return {};
}

}  // namespace

std::vector<ZipMember> list_zip(std::string_view file) {
  constexpr std::size_t kEntryBytes = 46;
  constexpr std::size_t kLocalBytes = 30;
  std::vector<ZipMember> members;
  for (std::string_view rest = find_directory(file); !rest.empty();) {
    const std::string_view entry = record(rest, 0, kEntry);
    const std::string_view name = piece(entry, kEntryBytes, number<U16>(entry, 28));
    const std::string_view extras = piece(entry, kEntryBytes + name.size(), number<U16>(entry, 30));
    std::size_t widened = 0;
    const auto wide = [&](std::size_t at) -> U64 {
      const U32 narrow = number<U32>(entry, at);
      return narrow != kSeeZip64 ? narrow : number<U64>(zip64_field(extras), sizeof(U64) * widened++);
    };
    // The ZIP64 field has them in this order.
    const U64 size = wide(24);
    const U64 packed_size = wide(20);
    const std::string_view local = record(file, wide(42), kLocal);
    members.push_back(
        {name, piece(local, kLocalBytes + number<U16>(local, 26) + number<U16>(local, 28), packed_size), size,
         number<U32>(entry, 16), number<U16>(entry, 10), (number<U16>(entry, 8) & 1) != 0});
    rest.remove_prefix(
        piece(entry, 0, kEntryBytes + name.size() + extras.size() + number<U16>(entry, 32)).size());
  }
  return members;
}

std::string ZipMember::unpack() const {
  constexpr U16 kDeflated = 8;
  constexpr U64 kMostInflation = 1032;  // of any deflate stream
  if (encrypted || (method != 0 && method != kDeflated))
    io::refuse("it is encrypted or packed in an unknown way; save it with numpy.savez or savez_compressed");
  if (size > packed.size() * kMostInflation) refuse_damage();
  std::string bytes = method == kDeflated ? std::string(size, '\0') : std::string(packed);
  if (method == kDeflated) {
    const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater) throw std::bad_alloc();
    if (libdeflate_deflate_decompress(inflater.get(), packed.data(), packed.size(), bytes.data(), size,
                                      nullptr) != LIBDEFLATE_SUCCESS)
      refuse_damage();
  }
  if (libdeflate_crc32(0, bytes.data(), bytes.size()) != checksum) refuse_damage();
  return bytes;
}

}  // namespace roomcut::eval
