#include "host/batch/fingerprint.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "host/io/crc32c.hpp"
#include "host/io/descriptor.hpp"

namespace roomcut::batch {
namespace {

namespace fs = std::filesystem;

// The kernel reads ahead no more than a device's window in one call, and this is the usual least.
constexpr std::size_t kBlockBytes = std::size_t{128} << 10;

/// A pipe would wait for a writer.
Descriptor open_to_read(const Path& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

std::optional<struct stat> status_of_file(const Path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) ? std::optional(status) : std::nullopt;
}

void add_bytes(const Path& path, Digest& digest) {
  if (!status_of_file(path)) return;
  const Descriptor file = open_to_read(path);
  std::vector<std::byte> block(kBlockBytes);
  for (ssize_t got = 0; (got = read(file.get(), block.data(), block.size())) > 0;)
    digest.add(got).add(io::crc32c(std::span(block).first(static_cast<std::size_t>(got))));
}

/// After a power cut, a file may have its size and time but only zeros from some point on. Syncing each
/// output would make a batch wait for the disk, and reading it all would cost a resume as much.
void add_samples(const Path& path, std::uint64_t size, Digest& digest) {
  constexpr std::uint64_t kMostSamples = 16;
  const Descriptor file = open_to_read(path);
  std::array<std::byte, 4096> page{};
  const std::uint64_t samples = std::min(kMostSamples, 1 + (size / kBlockBytes));
  const std::uint64_t last = size - std::min<std::uint64_t>(size, page.size());
  for (std::uint64_t i = 1; i <= samples; ++i) {
    const ssize_t got = pread(file.get(), page.data(), page.size(), static_cast<off_t>(last * i / samples));
    digest.add(io::crc32c(std::span(page).first(std::max<ssize_t>(got, 0))));
  }
}

}  // namespace

Digest& Digest::add(std::string_view text) {
  constexpr std::uint64_t kPrime = 0x100000001b3;
  for (const char c : text) state_ = (state_ ^ static_cast<unsigned char>(c)) * kPrime;
  state_ = (state_ ^ text.size()) * kPrime;
  return *this;
}

std::string Digest::text() const {
  std::array<char, 16> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), state_, 16).ptr};
}

Sources::Sources(const Task& task, const Job& job) : task_(task), files_(task.sources(job)) {
  for (const Path& file : files_) {
    if (const auto status = status_of_file(file)) bytes_ += status->st_size;
  }
}

Digest Sources::of_settings() const { return Digest().add(version()).add(task_.command).add(task_.settings); }

std::string Sources::stamp() const {
  Digest digest = of_settings();
  for (const auto* files : {&files_, &task_.shared_inputs}) {
    for (const Path& file : *files) {
      const auto status = status_of_file(file).value_or<struct stat>({});
      digest.add(plain(file).native()).add(status.st_size);
      // Archives and copies may set the first time to any value, but not the second.
      for (const timespec& time : {status.st_mtim, status.st_ctim}) digest.add(time.tv_sec).add(time.tv_nsec);
    }
  }
  return digest.text();
}

std::string Sources::checksum() const {
  Digest digest = of_settings();
  for (const Path& file : files_) add_bytes(file, digest.add(file.filename().native()));
  std::call_once(task_.shared_digest.made, [&] {
    Digest shared;
    for (const Path& file : task_.shared_inputs) add_bytes(file, shared);
    task_.shared_digest.text = shared.text();
  });
  return digest.add(task_.shared_digest.text).text();
}

void Sources::read_ahead(std::uint64_t most_bytes) const {
  for (const Path& path : files_) {
    const auto status = status_of_file(path);
    if (!status || most_bytes == 0) continue;
    const Descriptor file = open_to_read(path);
    const std::uint64_t bytes = std::min<std::uint64_t>(status->st_size, most_bytes);
    for (std::uint64_t at = 0; at < bytes; at += kBlockBytes)
      posix_fadvise(file.get(), static_cast<off_t>(at), kBlockBytes, POSIX_FADV_WILLNEED);
    most_bytes -= bytes;
  }
}

std::string stamp_of_outputs(const Job& job) {
  Digest digest;
  Digest samples;
  for (const Path& output : job.outputs) {
    std::set<Path> files;
    std::error_code missing;
    if (output.has_filename()) {
      files.insert(output);
    } else {
      for (const auto& entry : fs::directory_iterator(output, missing)) {
        if (!entry.path().filename().native().starts_with('.')) files.insert(entry.path());
      }
    }
    digest.add(missing.value()).add(files.size());
    for (const Path& file : files) {
      const auto status = status_of_file(file).value_or<struct stat>({});
      digest.add(file.filename().native()).add(status.st_size);
      digest.add(status.st_mtim.tv_sec).add(status.st_mtim.tv_nsec);
      add_samples(file, status.st_size, samples);
    }
  }
  return digest.text() + "-" + samples.text();
}

}  // namespace roomcut::batch
