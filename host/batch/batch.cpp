#include "roomcut/batch.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <stdexcept>

#include "host/batch/clock.hpp"
#include "host/batch/fingerprint.hpp"
#include "host/batch/lanes.hpp"
#include "host/batch/manifest.hpp"
#include "host/batch/plan.hpp"
#include "host/batch/words.hpp"
#include "host/cpu/thread_pool.hpp"
#include "host/io/output_file.hpp"

namespace roomcut {

using batch::Clock;
using batch::Path;
using Status = Outcome::Status;

namespace {

constexpr std::chrono::milliseconds kProgressInterval{100};
// What even an empty input costs, in bytes of a usual one.
constexpr std::uint64_t kJobOverheadBytes = 100'000;
// Besides the jobs in hand, so many wait with their files being fetched.
constexpr std::size_t kJobsAhead = 2;

/// Unwinds a job whose batch was cancelled. It is no std::exception, so that nothing takes it for a failure.
struct Cancelled {};

std::string describe(const BatchProgress& now, const std::string& noun) {
  std::string text =
      fmt::format("{}/{}", now.done + now.failed, batch::counted(now.jobs - now.up_to_date, noun));
  if (now.seconds_left) {
    text += now.jobs_per_s >= 0.5 ? fmt::format(", {:.1f}/s", now.jobs_per_s)
                                  : fmt::format(", {:.0f} s each", 1 / now.jobs_per_s);
    const long left = std::lround(std::ceil(*now.seconds_left));
    text += left < 3600 ? fmt::format(", {}:{:02} left", left / 60, left % 60)
                        : fmt::format(", {}:{:02}:{:02} left", left / 3600, left / 60 % 60, left % 60);
  }
  return now.failed == 0 ? text : fmt::format("{}, {} failed", text, now.failed);
}

}  // namespace

class Batch::State {
 public:
  explicit State(std::shared_ptr<const Task> task)
      : plan(batch::plan_jobs(*task)),
        outcomes(plan.jobs.size()),
        task_(std::move(task)),
        bytes_(plan.jobs.size()) {
    std::multimap<std::string, Outcome> earlier;
    if (plan.manifest_folder) {
      manifest.emplace(*plan.manifest_folder, task_->call.shard, task_->command);
      for (batch::Row& row : batch::read_manifests(*plan.manifest_folder)) {
        if (!task_->call.redo && !row.outcome.output_stamp.empty())
          earlier.emplace(row.key, std::move(row.outcome));
      }
    }
    ThreadPool(earlier.empty() ? 1 : task_->call.engine.threads).run(plan.jobs.size(), [&](std::size_t i) {
      const batch::Sources sources(*task_, plan.jobs[i]);
      bytes_[i] = sources.bytes() + kJobOverheadBytes;
      if (earlier.empty()) return;
      const auto [first, last] = earlier.equal_range(manifest->key_of(plan.jobs[i]));
      for (auto row = first; row != last && outcomes[i].status == Status::kPending; ++row)
        outcomes[i] = reuse(plan.jobs[i], sources, std::move(row->second));
    });
    tally_.jobs = plan.jobs.size();
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      if (outcomes[i].status == Status::kPending) all_bytes_ += bytes_[i];
      if (outcomes[i].status == Status::kUpToDate) ++tally_.up_to_date;
    }
  }

  void start() {
    std::ranges::for_each(plan.folders, batch::make_folder);
    if (manifest) tidy();
    // A long run's report must not turn out to be unwritable only at the end.
    if (task_->call.report && manifest) const OutputFile trial(*task_->call.report);
    start_ = Clock::now();
  }

  void record(std::size_t job, Outcome outcome) {
    const std::scoped_lock lock(mutex_);
    if (outcomes.at(job).status != Status::kPending || outcome.status == Status::kPending)
      throw std::invalid_argument("a job ends once, as done or as failed");
    if (manifest) manifest->append(plan.jobs[job], outcome);
    ++(outcome.status == Status::kFailed ? tally_.failed : tally_.done);
    ended_bytes_ += bytes_[job];
    outcomes[job] = std::move(outcome);
    in_hand_.erase(job);
    changed_.notify_one();
  }

  void finish() {
    if (manifest) tidy();
    // A call that achieves nothing changes nothing, not even an earlier report.
    if (!task_->call.report || (tally_.failed != 0 && tally_.failed == tally_.jobs)) return;
    write_file(*task_->call.report, batch::report_of(*task_, plan.jobs, outcomes));
  }

  BatchProgress progress() {
    const std::scoped_lock lock(mutex_);
    BatchProgress now = tally_;
    double bytes = ended_bytes_;
    for (const auto& [job, stage] : in_hand_) bytes += stage.second * bytes_[job];
    if (!in_hand_.empty()) {
      now.input = plan.jobs[in_hand_.begin()->first].input;
      now.stage = in_hand_.begin()->second.first;
    }
    const double seconds = batch::seconds_since(start_);
    now.share = most_share_ = std::max(most_share_, all_bytes_ == 0 ? 1 : bytes / all_bytes_);
    now.jobs_per_s = (now.done + now.failed) / seconds;
    if (now.done != 0) now.seconds_left = seconds * (1 - now.share) / now.share;
    now.text = describe(now, task_->noun);
    return now;
  }

  void run(const std::vector<std::size_t>& pending, const BatchListener& listener) {
    cancelled_ = false;
    batch::Lanes lanes({task_->call.engine, task_->call.memory_bytes, pending.size(), task_->most_workers,
                        all_bytes_ >= task_->bytes_that_repay_gpu});
    start();
    try {
      drive(lanes, pending, listener);
    } catch (...) {
      cancelled_ = true;
      throw;
    }
  }

  const batch::Plan plan;
  std::vector<Outcome> outcomes;
  std::optional<batch::Manifest> manifest;

 private:
  /// An earlier outcome if it still holds. Otherwise a pending one with its digests, so that a run with the
  /// wrong settings that is stopped loses only what it replaced.
  Outcome reuse(const Job& job, const batch::Sources& sources, Outcome earlier) const {
    const std::string stamp = sources.stamp();
    if ((!task_->call.report || !earlier.report.empty()) &&
        earlier.output_stamp == batch::stamp_of_outputs(job) &&
        (earlier.input_stamp == stamp || earlier.input_checksum == sources.checksum())) {
      earlier.input_stamp = stamp;
      earlier.status = Status::kUpToDate;
    } else {
      earlier.status = Status::kPending;
    }
    return earlier;
  }

  /// Other shards are at work in the same folders, so only the drafts of this one's outputs are removed.
  void tidy() {
    std::vector<Path> outputs;
    for (const Job& job : plan.jobs) outputs.insert(outputs.end(), job.outputs.begin(), job.outputs.end());
    remove_drafts(outputs);
    manifest->rewrite(plan.jobs, outcomes);
  }

  void drive(batch::Lanes& lanes, const std::vector<std::size_t>& pending, const BatchListener& listener) {
    std::size_t submitted = 0;
    std::size_t told = 0;
    const std::size_t ended_before = tally_.done + tally_.failed;
    const auto has_room = [&] {
      const std::size_t unended = ended_before + submitted - tally_.done - tally_.failed;
      return submitted < pending.size() && unended < lanes.size() + kJobsAhead;
    };
    const auto has_ended = [&] { return outcomes[pending[told]].status != Status::kPending; };
    while (told < pending.size()) {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, kProgressInterval, [&] { return fault_ || has_room() || has_ended(); });
      if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
      const bool room = has_room();
      const bool ended = has_ended();
      const double left_bytes = all_bytes_ - ended_bytes_;
      lock.unlock();
      if (room) {
        const std::size_t job = pending[submitted++];
        lanes.submit(item_for(job, bytes_[job] / left_bytes));
        if (submitted > lanes.size())
          batch::Sources(*task_, plan.jobs[job]).read_ahead(lanes.memory_bytes() / 8);
      } else if (ended) {
        const std::size_t job = pending[told++];
        if (listener.ended) listener.ended(plan.jobs[job], outcomes[job]);
      }
      if (listener.progress) listener.progress(progress());
    }
  }

  batch::Lanes::Item item_for(std::size_t job, double share) {
    const auto run = [this, job](const std::function<Worker&()>& worker) {
      try {
        record(job, worker().run(*task_, plan.jobs[job]));
      } catch (const Cancelled&) {
        return;
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        fault_ = std::current_exception();
        changed_.notify_one();
      }
    };
    const auto show = [this, job](std::string_view stage, double done) {
      if (cancelled_) throw Cancelled();
      const std::scoped_lock lock(mutex_);
      in_hand_[job] = {std::string(stage), done};
    };
    return {task_->memory_bytes(plan.jobs[job], bytes_[job]), share, run, show};
  }

  std::shared_ptr<const Task> task_;
  std::vector<std::uint64_t> bytes_;  // each job's weight
  std::uint64_t all_bytes_ = 0;       // of those that were pending at first
  Clock::time_point start_ = Clock::now();
  std::atomic<bool> cancelled_ = false;

  std::mutex mutex_;  // for what follows, and for the outcomes that are pending
  std::condition_variable changed_;
  BatchProgress tally_;
  std::uint64_t ended_bytes_ = 0;
  double most_share_ = 0;
  std::map<std::size_t, std::pair<std::string, double>> in_hand_;  // each one's stage, and its share done
  std::exception_ptr fault_;                                       // what no outcome can hold
};

Batch::Batch(std::shared_ptr<const Task> task) : state_(std::make_unique<State>(std::move(task))) {}
Batch::Batch(Batch&&) noexcept = default;
Batch& Batch::operator=(Batch&&) noexcept = default;
Batch::~Batch() = default;

const std::vector<Job>& Batch::jobs() const { return state_->plan.jobs; }
const std::vector<Outcome>& Batch::outcomes() const { return state_->outcomes; }
const std::vector<std::string>& Batch::notes() const { return state_->plan.notes; }
BatchProgress Batch::progress() const { return state_->progress(); }
void Batch::start() { state_->start(); }
void Batch::record(std::size_t job, Outcome outcome) { state_->record(job, std::move(outcome)); }
void Batch::finish() { state_->finish(); }

std::vector<std::size_t> Batch::pending() const {
  std::vector<std::size_t> jobs;
  for (std::size_t i = 0; i < outcomes().size(); ++i) {
    if (outcomes()[i].status == Status::kPending) jobs.push_back(i);
  }
  return jobs;
}

std::optional<Path> Batch::manifest() const {
  return state_->manifest ? std::optional(state_->manifest->path()) : std::nullopt;
}

void Batch::run(const BatchListener& listener) {
  state_->run(pending(), listener);
  finish();
}

}  // namespace roomcut
