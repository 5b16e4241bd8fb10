#include "host/floor/video.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "host/io/failure.hpp"
#include "host/io/words.hpp"

namespace roomcut::video {
namespace {

using Words = std::vector<std::string>;

constexpr std::array kExtensions{".mp4",  ".m4v",  ".mov",  ".mkv",   ".webm", ".avi", ".mpg", ".mpeg",
                                 ".ts",   ".mts",  ".m2ts", ".wmv",   ".flv",  ".ogv", ".3gp", ".gif",
                                 ".h264", ".h265", ".hevc", ".mjpeg", ".mjpg", ".y4m"};

// No playlist is among the formats, so a file cannot make FFmpeg open another, or an address.
constexpr std::string_view kVideoFormats =
    "mov,matroska,avi,mpeg,mpegvideo,m4v,mpegts,asf,flv,ogg,gif,h264,hevc,mjpeg,jpeg_pipe,yuv4mpegpipe";
// A PPM image states its size, which the probe would give wrongly for a video that is turned.
constexpr std::string_view kToPpm =
    "-nostdin -xerror -map 0:V:0 -fps_mode passthrough -pix_fmt rgb24 -c:v ppm -threads 1 -f image2pipe "
    "pipe:1";

void append(Words& words, std::string_view more) {
  for (const std::string_view word : io::split_words(more)) words.emplace_back(word);
}

Words reading(const std::filesystem::path& path, std::string_view then,
              std::string_view formats = kVideoFormats) {
  Words words;
  append(words, fmt::format("-protocol_whitelist file -format_whitelist {} -i", formats));
  words.push_back("file:" + path.string());
  append(words, then);
  return words;
}

/// 0 if it starts with none.
double number_in(std::string_view text) {
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

bool is_video(const std::filesystem::path& path) {
  return std::ranges::find(kExtensions, io::lower_case(path.extension().native())) != kExtensions.end();
}

std::optional<std::string> convert_still(const std::filesystem::path& path, std::string_view file) {
  const bool is_webp = file.starts_with("RIFF") && file.size() > 12 && file.substr(8, 4) == "WEBP";
  if (!is_webp && !file.starts_with("BM")) return std::nullopt;
  // Named, since FFmpeg would go by the extension first.
  const std::string_view format = is_webp ? "webp_pipe" : "bmp_pipe";
  Words words = reading(path, fmt::format("-frames:v 1 {}", kToPpm), format);
  words.insert(words.begin(), {"-f", std::string(format), "-max_pixels", std::to_string(kMaxPhotoPixels)});
  Ffmpeg decoder("ffmpeg", words);
  std::string ppm;
  std::vector<char> block(1 << 16);
  while (const std::size_t size = decoder.read(std::as_writable_bytes(std::span(block))))
    ppm.append(block.data(), size);
  if (!decoder.finish() || ppm.empty() || !decoder.complaint().empty())
    io::refuse("FFmpeg cannot decode this {} ({}); copy it again, or convert it to PNG",
               is_webp ? "WebP" : "BMP", decoder.complaint());
  return ppm;
}

Reader::Reader(const std::filesystem::path& path) : name_(path.string()) {
  io::in_place(name_, [&] {
    if (access(path.c_str(), R_OK) != 0) io::refuse("cannot be read: {}", std::strerror(errno));
    probe(path);
    decoder_.emplace("ffmpeg", reading(path, kToPpm));
  });
}

void Reader::probe(const std::filesystem::path& path) {
  Ffmpeg prober("ffprobe",
                reading(path,
                        "-select_streams V:0 -show_entries stream=avg_frame_rate,duration:format=duration "
                        "-of default=noprint_wrappers=1"));
  bool has_video = false;
  double per_second = 0;
  double seconds = 0;
  for (std::string line; !(line = prober.read_line()).empty();) {
    const std::string value = line.substr(line.find('=') + 1);
    // The stream's comes first, if it has one; the file's may be that of a longer sound track.
    if (line.starts_with("duration=") && seconds == 0) seconds = number_in(value);
    if (!line.starts_with("avg_frame_rate=")) continue;
    has_video = true;
    const double divisor = number_in(value.substr(value.find('/') + 1));
    per_second = divisor > 0 ? number_in(value) / divisor : 0;
    if (per_second > 0) rate_ = value;
  }
  if (!prober.finish())
    io::refuse("it is no video that FFmpeg can open ({}); was the copy cut short?", prober.complaint());
  if (!has_video) io::refuse("it holds no video stream; is it a sound file?");
  expected_frames_ = seconds * per_second;
}

bool Reader::next(Photo& frame) {
  if (decoder_->read_line() == "P6") {
    const std::string size = decoder_->read_line();
    decoder_->read_line();
    frame.width = static_cast<std::uint32_t>(number_in(size));
    frame.height = static_cast<std::uint32_t>(number_in(size.substr(size.find(' ') + 1)));
    if (std::max(frame.width, frame.height) > kMaxPhotoSide || frame.view().pixels() > kMaxPhotoPixels)
      io::refuse("{}: its frames of {}x{} are over the limit for a photo; scale it down", name_, frame.width,
                 frame.height);
    frame.rgb.resize(3 * frame.view().pixels());
    if (!frame.rgb.empty() &&
        decoder_->read(std::as_writable_bytes(std::span(frame.rgb))) == frame.rgb.size()) {
      ++frames_;
      return true;
    }
  }
  const bool succeeded = decoder_->finish();
  warning_ = decoder_->complaint();
  // FFmpeg only complains of some files that are cut short, as it does of webcams' harmless quirks.
  const bool is_short = !warning_.empty() && static_cast<double>(frames_) + 1 < expected_frames_;
  if (!succeeded || is_short || frames_ == 0) refuse(warning_.empty() ? "it ends there" : warning_);
  return false;
}

void Reader::refuse(const std::string& cause) const {
  io::refuse(
      "{}: the video is damaged after {} frames ({}); copy it again, or keep what is left with `ffmpeg -i IN "
      "OUT`",
      name_, io::grouped(frames_), cause);
}

Writer::Writer(const std::filesystem::path& path, floor_files::Container container, std::string rate)
    : file_(path), container_(container), rate_(std::move(rate)), draft_(std::tmpfile(), std::fclose) {
  if (!draft_) io::refuse("{}: cannot make a temporary file for it: {}", path.string(), std::strerror(errno));
}

void Writer::add(const images::Image& frame) {
  if (!encoder_) {
    constexpr std::size_t kBitsAPixelASecond = 10;
    Words words;
    append(words, fmt::format("-f rawvideo -pix_fmt {} -video_size {}x{} -framerate {} -i pipe:0",
                              frame.channels == 1 ? "gray" : "rgb24", frame.width, frame.height, rate_));
    // Players want even sides in an MP4, whose codec is the best that this FFmpeg has.
    append(words, container_ == floor_files::Container::kMkv
                      ? "-c:v ffv1 -f matroska"
                      : fmt::format("-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -b:v {} -f mp4",
                                    std::max<std::size_t>(kBitsAPixelASecond * frame.pixels(), 500'000)));
    words.insert(words.end(), {"-metadata", fmt::format("comment={}", floor_files::kSoftware)});
    append(words, "-y file:/proc/self/fd/1");  // as a file, in which it may seek
    encoder_.emplace("ffmpeg", words, fileno(draft_.get()));
  }
  if (!encoder_->write(frame.samples)) refuse();
}

void Writer::commit() {
  if (!encoder_->finish()) refuse();
  std::vector<std::byte> block(1 << 20);
  std::uint64_t done = 0;
  for (std::size_t size = 0; (size = std::fread(block.data(), 1, block.size(), draft_.get())) != 0;
       done += size)
    file_.write_at(done, std::span(block).first(size));
  if (std::ferror(draft_.get()) != 0)
    io::refuse("{}: cannot read back its temporary file", file_.path().string());
  file_.commit();
}

void Writer::refuse() {
  encoder_->finish();
  io::refuse("{}: FFmpeg cannot encode it ({}); write images to a folder instead", file_.path().string(),
             encoder_->complaint());
}

}  // namespace roomcut::video
