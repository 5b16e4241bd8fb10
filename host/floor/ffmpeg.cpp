#include "host/floor/ffmpeg.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "host/io/failure.hpp"

namespace roomcut::video {

Ffmpeg::Ffmpeg(const std::string& program, std::vector<std::string> arguments, int output)
    : errors_(memfd_create("ffmpeg", MFD_CLOEXEC)) {
  // Not a pipe: writing to one that the program has closed would raise SIGPIPE in the library's host.
  std::array<int, 2> ends{-1, -1};
  if (!errors_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    io::refuse("cannot start {}: {}", program, std::strerror(errno));
  channel_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);

  const std::string built_with = ROOMCUT_FFMPEG_FOLDER "/" + program;
  arguments.insert(arguments.begin(),
                   {access(built_with.c_str(), X_OK) == 0 ? built_with : program, "-v", "error"});
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, far_end.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output < 0 ? far_end.get() : output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors_.get(), STDERR_FILENO);
  const int error = posix_spawnp(&process_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return;
  io::refuse(
      "video, WebP and BMP need FFmpeg, and its program {} cannot be started: {}; install FFmpeg 5.1 or "
      "later on the PATH",
      program, std::strerror(error));
}

Ffmpeg::~Ffmpeg() {
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  wait();
}

std::size_t Ffmpeg::read(std::span<std::byte> bytes) const {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(recv(channel_.get(), &bytes[done], bytes.size() - done, MSG_WAITALL));
    if (got <= 0) break;
    done += got;
  }
  return done;
}

std::string Ffmpeg::read_line() const {
  constexpr std::size_t kLongest = 256;
  std::string line;
  for (std::byte next{}; line.size() < kLongest && read({&next, 1}) == 1 && next != std::byte{'\n'};)
    line += static_cast<char>(next);
  return line;
}

bool Ffmpeg::write(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(channel_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    bytes = bytes.subspan(sent);
  }
  return true;
}

bool Ffmpeg::finish() {
  shutdown(channel_.get(), SHUT_RDWR);
  return wait() == 0;
}

int Ffmpeg::wait() {
  int status = 0;
  if (process_ != 0) TEMP_FAILURE_RETRY(waitpid(process_, &status, 0));
  process_ = 0;
  return status;
}

std::string Ffmpeg::complaint() const {
  std::array<char, 400> head{};
  const ssize_t size = pread(errors_.get(), head.data(), head.size(), 0);
  std::string_view line(head.data(), std::max<ssize_t>(size, 0));
  line = line.substr(0, line.find('\n'));
  // Such as "[h264 @ 0x55d0] ", which names a part of FFmpeg and its address.
  while (line.starts_with('[') && line.find("] ") != std::string_view::npos)
    line.remove_prefix(line.find("] ") + 2);
  return std::string(line);
}

}  // namespace roomcut::video
