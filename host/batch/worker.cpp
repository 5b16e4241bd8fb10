// One job, wherever it runs.
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "host/batch/clock.hpp"
#include "host/batch/fingerprint.hpp"
#include "host/batch/words.hpp"
#include "host/io/words.hpp"

namespace roomcut {

using batch::Clock;
using batch::Path;

// No path holds a NUL, so one ends each field.
std::string Job::bytes() const {
  std::string all = (lone ? "1" : "0") + input.native() + '\0' + name + '\0';
  for (const Path& output : outputs) all += output.native() + '\0';
  return all;
}

Job Job::parse(std::string_view bytes) {
  if (std::ranges::count(bytes, '\0') < 2 || bytes.front() == '\0' || bytes.back() != '\0')
    throw std::invalid_argument("the bytes are not a job's");
  Job job;
  job.lone = bytes.front() == '1';
  bytes.remove_prefix(1);
  const auto next = [&] {
    std::string field(bytes.substr(0, bytes.find('\0')));
    bytes.remove_prefix(field.size() + 1);
    return field;
  };
  job.input = next();
  job.name = next();
  while (!bytes.empty()) job.outputs.emplace_back(next());
  return job;
}

Outcome Outcome::failure(std::string error) {
  Outcome outcome;
  outcome.status = Status::kFailed;
  outcome.error = std::move(error);
  return outcome;
}

Shard Shard::parse(std::string_view text) {
  const std::size_t cut = std::min(text.find('/'), text.size());
  const auto index = io::parse_count(text.substr(0, cut));
  const auto count = io::parse_count(text.substr(std::min(cut + 1, text.size())));
  if (!index || !count || *count == 0 || *count > UINT32_MAX || *index > *count) {
    throw std::invalid_argument("the shard '" + std::string(text) +
                                "' is not I/N, such as 3/8, with I from 0 to N-1 or from 1 to N");
  }
  return {static_cast<unsigned>(*index), static_cast<unsigned>(*count)};
}

Worker::Worker(EngineOptions options) : options_(std::move(options)), engine_(options_) {}

void Worker::show(std::string_view stage, double done) const {
  if (options_.progress) options_.progress(stage, done);
}

Outcome Worker::run(const Task& task, const Job& job) {
  const auto start = Clock::now();
  const std::string input = job.input.string();
  Outcome outcome;
  try {
    if (access(input.c_str(), R_OK) != 0 && errno == EACCES)
      throw Error(input + ": cannot be read: Permission denied");
    if (!job.lone && !job.outputs.empty()) {
      // Before the work, so that an input that changes meanwhile is not taken for done.
      const batch::Sources sources(task, job);
      outcome.input_stamp = sources.stamp();
      outcome.input_checksum = sources.checksum();
      for (const Path& output : job.outputs) batch::make_folder(batch::plain(output).parent_path());
    }
    task.run(*this, job, outcome);
    if (!job.lone) outcome.output_stamp = batch::stamp_of_outputs(job);
    outcome.status = Outcome::Status::kDone;
  } catch (const Error& error) {
    outcome = Outcome::failure(error.what());
  } catch (const std::bad_alloc&) {
    outcome = Outcome::failure(input + ": " + batch::kOutOfMemory);
  } catch (const std::exception& error) {
    if (job.lone) throw;
    const std::string cause = error.what();
    outcome = Outcome::failure(cause.starts_with(input + ": ") ? cause : input + ": " + cause);
  }
  outcome.seconds = batch::seconds_since(start);
  return outcome;
}

}  // namespace roomcut
