// Video files, decoded and encoded by FFmpeg's programs beside this process.
#pragma once

#include <cstdio>
#include <memory>
#include <optional>

#include "host/floor/ffmpeg.hpp"
#include "host/floor/formats.hpp"

namespace roomcut::video {

/// By its extension.
bool is_video(const std::filesystem::path& path);

/// As a PPM image, if `file`, the bytes at `path`, is a WebP or a BMP. Throws Error with the cause.
std::optional<std::string> convert_still(const std::filesystem::path& path, std::string_view file);

/// Every frame of a local file's first video stream, once each and turned upright. Every failure throws
/// Error, naming the file.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path);

  /// False after the last frame.
  bool next(Photo& frame);

  /// Frames a second, as a fraction such as "30000/1001".
  const std::string& rate() const { return rate_; }
  /// By the file's duration and rate; 0 if it does not say.
  double expected_frames() const { return expected_frames_; }
  /// After the last frame, what FFmpeg found wrong and got over.
  const std::string& warning() const { return warning_; }

 private:
  void probe(const std::filesystem::path& path);
  [[noreturn]] void refuse(const std::string& cause) const;

  std::string name_, rate_ = "30", warning_;
  double expected_frames_ = 0;
  std::size_t frames_ = 0;
  std::optional<Ffmpeg> decoder_;
};

/// A file that appears whole, at `commit`, or not at all. An .mkv is lossless. Every failure throws Error.
class Writer {
 public:
  Writer(const std::filesystem::path& path, floor_files::Container container, std::string rate);

  /// Grey or RGB, of 8 bits; each like the first.
  void add(const images::Image& frame);
  void commit();

 private:
  [[noreturn]] void refuse();

  OutputFile file_;
  floor_files::Container container_;
  std::string rate_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> draft_;  ///< has no name, so a kill leaves nothing
  std::optional<Ffmpeg> encoder_;
};

}  // namespace roomcut::video
