#include "host/io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <map>
#include <random>
#include <set>
#include <system_error>

#include "host/io/crc32c.hpp"
#include "host/io/failure.hpp"

namespace roomcut {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;  // the umask takes away the rest

// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int kMaxLinks = 40;  // the kernel's own limit, so that a loop is left for it to report
  for (int links = 0; links < kMaxLinks; ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

constexpr std::string_view kDraftStart = ".roomcut-";
constexpr std::string_view kDraftEnd = ".tmp";

/// What the names of a target's drafts have before their last dash.
std::string draft_mark(const fs::path& target) {
  const std::string name = target.filename();
  return fmt::format("{}{:08x}", kDraftStart, io::crc32c(std::as_bytes(std::span(name))));
}

}  // namespace

fs::path draft_name_beside(const fs::path& target) {
  std::random_device random;
  return folder_of(target) /
         fmt::format("{}-{:08x}{:08x}{}", draft_mark(target), random(), random(), kDraftEnd);
}

void remove_drafts(const std::vector<fs::path>& outputs) {
  std::map<fs::path, std::set<std::string>> marks;  // by folder; an empty one stands for all
  for (const fs::path& output : outputs) {
    const fs::path target = follow_links(output.has_filename() ? output : output.parent_path());
    marks[folder_of(target)].insert(draft_mark(target));
    if (!output.has_filename()) marks[target].emplace();
  }
  std::error_code ignored;  // a draft that stays harms nothing
  for (const auto& [folder, own] : marks) {
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      const std::string name = entry.path().filename();
      if (!name.starts_with(kDraftStart) || !name.ends_with(kDraftEnd)) continue;
      if (own.contains("") || own.contains(name.substr(0, name.rfind('-')))) fs::remove_all(entry, ignored);
    }
  }
}

// The others start with this one, so that the destructor runs if they throw.
OutputFile::OutputFile(fs::path path, fs::path target) : path_(std::move(path)), target_(std::move(target)) {}

OutputFile::OutputFile(fs::path path, const Beside& beside) : OutputFile(std::move(path), beside.neighbour) {
  open_draft();
}

OutputFile::OutputFile(const fs::path& path, std::uint64_t size) : OutputFile(path, follow_links(path)) {
  struct stat old{};
  const bool replaces = stat(target_.c_str(), &old) == 0;
  if (!replaces && errno != ENOENT) fail(errno);
  if (replaces && !S_ISREG(old.st_mode)) {
    io::refuse("{}: cannot be written: it is a folder, pipe or device; name a file", path_.string());
  }
  // A rename asks only the folder's permission, and would replace a file that its owner has protected.
  if (replaces && faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) != 0) fail(errno);

  open_draft();
  if (replaces) fchmod(file_.get(), old.st_mode & ACCESSPERMS);  // FAT has no permissions to keep
  reserve(size);
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

// A file system that cannot reserve space still reports a full disk on writing.
void OutputFile::reserve(std::uint64_t size) {
  if (size != 0 && fallocate(file_.get(), 0, 0, static_cast<off_t>(size)) != 0 && errno == ENOSPC)
    fail(ENOSPC);
}

// A file with no name vanishes even when the process is killed. NFS and FAT have no such files, so there
// the draft is a hidden one.
void OutputFile::open_draft() {
  file_ = Descriptor(open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode));
  if (file_) return;
  draft_ = draft_name_beside(target_);
  const int opened = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
  if (opened < 0 && errno != ENOENT) fail(errno);
  file_ = Descriptor(opened);
  if (file_) return;
  io::refuse("{}: cannot be written: the folder {} does not exist; create it first", path_.string(),
             folder_of(target_).string());
}

void OutputFile::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail(errno);
    offset += static_cast<std::size_t>(written);
    bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
}

void OutputFile::sync() const {
  if (fsync(file_.get()) != 0 && errno != EINVAL) fail(errno);  // some file systems have no such call
}

void OutputFile::name_draft(const fs::path& name) {
  const std::string unnamed = fmt::format("/proc/self/fd/{}", file_.get());
  if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail(errno);
  draft_ = name;
}

void OutputFile::commit_as(const fs::path& name) {
  target_ = name;
  if (draft_.empty()) name_draft(name);
  commit();
}

void OutputFile::commit() {
  if (draft_.empty()) name_draft(draft_name_beside(target_));  // a link cannot replace a file
  if (close(file_.release()) != 0) fail(errno);                // NFS may report a full disk only here
  if (draft_ != target_ && std::rename(draft_.c_str(), target_.c_str()) != 0) fail(errno);
  draft_.clear();
}

void OutputFile::fail(int error) const {
  const bool no_room = error == ENOSPC || error == EDQUOT;
  io::refuse("{}: cannot be written: {}; {}choose another place", path_.string(),
             std::generic_category().message(error), no_room ? "free some space or " : "");
}

void write_file(const fs::path& path, std::span<const std::byte> bytes) {
  OutputFile file(path, bytes.size());
  file.write_at(0, bytes);
  file.commit();
}

}  // namespace roomcut
