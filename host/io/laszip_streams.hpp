// What LASzip reads from and writes to: bytes in memory, behind the standard streams that it takes.
#pragma once

#include <cstdint>
#include <optional>
#include <streambuf>

#include "host/io/laszip.hpp"

namespace roomcut::io {

class LaszipSource : public std::streambuf {
 public:
  /// Takes other bytes, and keeps its position.
  void show(std::string_view bytes) {
    char* const start = const_cast<char*>(bytes.data());
    setg(start, start + position(), start + bytes.size());
  }
  std::size_t position() const { return gptr() - eback(); }

  /// A chunk is a plain record and then a coded stream, and only the record is read in blocks. From now on,
  /// reading one fails if kImpossibleStart follows.
  void guard_chunks(std::size_t record_bytes) { record_bytes_ = record_bytes; }

 protected:
  std::streamsize xsgetn(char* out, std::streamsize count) override {
    if (gptr() != run_end_) run_start_ = gptr();
    const std::streamsize read = std::streambuf::xsgetn(out, count);
    run_end_ = gptr();
    const bool ends_record = static_cast<std::size_t>(run_end_ - run_start_) == record_bytes_;
    return ends_record && std::string_view(gptr(), egptr()).starts_with(kImpossibleStart) ? 0 : read;
  }
  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode mode) override {
    const char* const base = from == std::ios::beg ? eback() : from == std::ios::cur ? gptr() : egptr();
    return seekpos((base - eback()) + offset, mode);
  }
  pos_type seekpos(pos_type to, std::ios::openmode /*mode*/) override {
    if (to < 0 || to > egptr() - eback()) return {-1};
    setg(eback(), eback() + off_type(to), egptr());
    run_end_ = nullptr;
    return to;
  }

 private:
  std::size_t record_bytes_ = SIZE_MAX;
  const char* run_start_ = nullptr;  // of the blocks that were last read one behind the other
  const char* run_end_ = nullptr;
};

/// LASzip writes the place of the chunk table, then the chunks. On closing it seeks back to correct that
/// place, seeks to the end, and writes the table.
class LaszipSink : public std::streambuf {
 public:
  std::string chunks;
  std::string table;
  std::optional<std::size_t> pretended_position;

 protected:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    try {
      (closing_ ? table : chunks).append(bytes, count);
    } catch (const std::bad_alloc&) {  // must not pass through the library's own C++ runtime
      return 0;
    }
    return count;
  }
  int_type overflow(int_type letter) override {
    const char byte = traits_type::to_char_type(letter);
    return xsputn(&byte, 1) == 1 ? letter : traits_type::eof();
  }
  pos_type seekoff(off_type /*offset*/, std::ios::seekdir /*from*/, std::ios::openmode /*mode*/) override {
    return closing_ ? position_ : pos_type(pretended_position.value_or(chunks.size()));
  }
  pos_type seekpos(pos_type to, std::ios::openmode /*mode*/) override {
    closing_ = true;
    table.clear();
    return position_ = to;
  }

 private:
  bool closing_ = false;
  pos_type position_;
};

}  // namespace roomcut::io
