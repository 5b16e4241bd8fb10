#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "host/io/descriptor.hpp"

namespace roomcut {

/// A file that appears whole, at `commit`, or not at all: until then an existing file of that name is
/// untouched. A symbolic link is written through, and a replaced file's permissions are kept. Every
/// failure throws Error, naming the file and the cause.
class OutputFile {
 public:
  struct Beside {
    std::filesystem::path neighbour;
  };

  /// Reserves `size` bytes.
  explicit OutputFile(const std::filesystem::path& path, std::uint64_t size = 0);
  /// A file for `commit_as`, whose folder need not exist yet. It is drafted beside another.
  OutputFile(std::filesystem::path path, const Beside& beside);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::filesystem::path& path() const { return path_; }

  /// Makes the file at least this long, so that a full disk fails at once.
  void reserve(std::uint64_t size);
  /// Several threads may write at once, to ranges that do not overlap.
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void write_at(std::uint64_t offset, std::string_view text) const {
    write_at(offset, std::as_bytes(std::span(text)));
  }
  /// Waits until the data is on the disk, so that a power cut after `commit` leaves the old file or the new.
  void sync() const;
  void commit();
  /// `name` must be a new one, on the draft's file system.
  void commit_as(const std::filesystem::path& name);

 private:
  OutputFile(std::filesystem::path path, std::filesystem::path target);

  void open_draft();
  void name_draft(const std::filesystem::path& name);
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;    // as the caller spelled it, for messages
  std::filesystem::path target_;  // with links followed
  std::filesystem::path draft_;   // empty while the data has no name
  Descriptor file_;
};

/// A hidden name that nothing else has, from which `remove_drafts` can tell its target.
std::filesystem::path draft_name_beside(const std::filesystem::path& target);

/// Removes the drafts that killed processes left of these outputs, which nobody may be writing. For one that
/// ends in a slash, that is also every draft in it.
void remove_drafts(const std::vector<std::filesystem::path>& outputs);

/// Writes a whole OutputFile in one call.
void write_file(const std::filesystem::path& path, std::span<const std::byte> bytes);
inline void write_file(const std::filesystem::path& path, std::string_view text) {
  write_file(path, std::as_bytes(std::span(text)));
}

}  // namespace roomcut
