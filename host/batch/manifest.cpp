#include "host/batch/manifest.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include "host/batch/fingerprint.hpp"
#include "host/batch/json.hpp"
#include "host/io/output_file.hpp"
#include "roomcut/error.hpp"

namespace roomcut {
namespace batch {
namespace {

// Raise it when a key goes or changes its meaning; a new key needs no new version.
constexpr int kManifestVersion = 1;
constexpr std::string_view kStem = "roomcut-manifest";
constexpr std::string_view kExtension = ".jsonl";

constexpr std::array<std::string_view, 3> kStatusNames{"pending", "done", "failed"};

void add_outcome(const Outcome& outcome, Json& json) {
  using enum Outcome::Status;
  json["status"] = kStatusNames[outcome.status == kPending ? 0 : outcome.status == kFailed ? 2 : 1];
  const auto add = [&](const char* key, const auto& value) {
    if (!value.empty()) json[key] = value;
  };
  add("error", outcome.error);
  add("summary", outcome.summary);
  for (const auto& [name, count] : outcome.counts) json["counts"][name] = count;
  add("notes", outcome.notes);
  add("device", outcome.device);
  if (outcome.status != kPending) json["seconds"] = outcome.seconds;
  add("input_stamp", outcome.input_stamp);
  add("input_checksum", outcome.input_checksum);
  add("output_stamp", outcome.output_stamp);
  if (!outcome.report.empty()) json["report"] = Json::parse(outcome.report);
}

Outcome outcome_of(const Json& json) {
  using enum Outcome::Status;
  const auto text = [&](const char* key) { return json.value(key, std::string()); };
  const std::string status = text("status");
  Outcome outcome;
  outcome.status = status == kStatusNames[1] ? kDone : status == kStatusNames[2] ? kFailed : kPending;
  outcome.error = text("error");
  outcome.summary = text("summary");
  const Json counts = json.value("counts", Json::object());
  for (const auto& count : counts.items()) outcome.counts.emplace_back(count.key(), count.value());
  outcome.notes = json.value("notes", outcome.notes);
  outcome.device = text("device");
  outcome.seconds = json.value("seconds", 0.0);
  outcome.input_stamp = text("input_stamp");
  outcome.input_checksum = text("input_checksum");
  outcome.output_stamp = text("output_stamp");
  if (json.contains("report")) outcome.report = to_line(json["report"]);
  return outcome;
}

/// Calls `use(row, line)`. A line that a kill has torn, or that is damaged in any other way, is passed over:
/// its job runs again.
template <class Use>
void for_each_row(const Path& path, const Use& use) {
  constexpr int kDeepest = 32;  // copying and printing recurse
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    return depth < kDeepest;
  };
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    try {
      const Json json = Json::parse(line, is_shallow);
      if (json.at("manifest_version") > kManifestVersion && json["manifest_version"].is_number()) {
        throw Error(path.string() +
                    ": a later release of roomcut wrote it; use that release, or another folder");
      }
      use(Row{json.at("job"), json.at("command"), json.at("input"), json.at("outputs"), outcome_of(json)},
          line);
    } catch (const Json::exception&) {
      continue;
    }
  }
}

/// Held until it is closed, or its process dies. Where the file system has no locks, two calls that share a
/// manifest may drop each other's rows, which costs only their work.
Descriptor lock(const Path& folder) {
  Descriptor held(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  while (flock(held.get(), LOCK_EX) != 0 && errno == EINTR) continue;
  return held;
}

}  // namespace

bool is_manifest(const Path& file) {
  const std::string name = file.filename();
  return name.starts_with(kStem) && name.ends_with(kExtension);
}

std::vector<Row> read_manifests(const Path& folder) {
  std::vector<Row> rows;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    if (!is_manifest(entry.path()) || !entry.is_regular_file(missing)) continue;
    for_each_row(entry.path(), [&](Row row, const std::string& /*line*/) { rows.push_back(std::move(row)); });
  }
  return rows;
}

std::string as_stored(const std::string& name) { return Json::parse(to_line(name)); }

Manifest::Manifest(const Path& folder, const std::optional<Shard>& shard, std::string command)
    : folder_(plain(folder)), command_(std::move(command)) {
  std::string name(kStem);
  if (shard) name += "." + std::to_string(shard->index) + "-of-" + std::to_string(shard->count);
  path_ = folder / name.append(kExtension);
}

std::vector<std::string> Manifest::outputs_of(const Job& job) const {
  std::vector<std::string> names;
  names.reserve(job.outputs.size());
  for (const Path& output : job.outputs)
    names.push_back(plain(output).lexically_relative(folder_).native() + (output.has_filename() ? "" : "/"));
  return names;
}

std::string Manifest::key_of(const Job& job) const {
  Digest digest;
  for (const std::string& name : outputs_of(job)) digest.add(name);
  return digest.text();
}

std::string Manifest::line_of(const Job& job, const Outcome& outcome) const {
  Json json = {{"manifest_version", kManifestVersion},
               {"command", command_},
               {"input", job.input.native()},
               {"outputs", outputs_of(job)},
               {"job", key_of(job)}};
  add_outcome(outcome, json);
  return to_line(json) + "\n";
}

void Manifest::append(const Job& job, const Outcome& outcome) const {
  const std::string line = line_of(job, outcome);
  const Descriptor held = lock(path_.parent_path());
  std::ofstream file(path_, std::ios::app);
  if (file << line << std::flush) return;
  throw Error(path_.string() + ": cannot be written; is the disk full?");
}

void Manifest::rewrite(std::span<const Job> jobs, std::span<const Outcome> outcomes) const {
  std::vector<std::string> lines;
  std::map<std::string, std::size_t> places;
  const auto put = [&](const std::string& key, std::string line) {
    const auto [place, is_new] = places.emplace(key, lines.size());
    (is_new ? lines.emplace_back() : lines[place->second]) = std::move(line);
  };
  const Descriptor held = lock(path_.parent_path());
  for_each_row(path_, [&](const Row& row, const std::string& line) {
    // An input that was removed, perhaps for having failed, would otherwise stay a failure for ever.
    std::error_code unreachable;
    const bool is_gone = row.outcome.status == Outcome::Status::kFailed &&
                         !std::filesystem::exists(row.input, unreachable) && !row.outputs.empty() &&
                         !std::filesystem::exists(folder_ / row.outputs.front(), unreachable);
    put(row.key, is_gone ? "" : line + "\n");
  });
  for (std::size_t i = 0; i < jobs.size(); ++i) put(key_of(jobs[i]), line_of(jobs[i], outcomes[i]));
  std::string text;
  for (const std::string& line : lines) text += line;
  remove_drafts({path_});
  write_file(path_, text);
}

std::string report_of(const Task& task, std::span<const Job> jobs, std::span<const Outcome> outcomes) {
  Json json = {{"report_version", kReportVersion}, {"roomcut", version()}};
  json.update(Json::parse(task.report_head));
  Json& list = json[task.noun + "s"] = Json::array();
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (outcomes[i].status == Outcome::Status::kPending) continue;
    Json entry = {{"input", jobs[i].input.native()}};
    if (outcomes[i].status == Outcome::Status::kFailed) {
      entry["error"] = outcomes[i].error;
    } else {
      for (const Path& output : jobs[i].outputs) entry["outputs"].push_back(output.native());
      if (!outcomes[i].report.empty()) entry.update(Json::parse(outcomes[i].report));
    }
    list.push_back(std::move(entry));
  }
  return to_text(json);
}

}  // namespace batch

std::string Outcome::text() const {
  batch::Json json;
  batch::add_outcome(*this, json);
  return batch::to_line(json);
}

Outcome Outcome::parse(std::string_view text) {
  try {
    return batch::outcome_of(batch::Json::parse(text));
  } catch (const batch::Json::exception& error) {
    throw std::invalid_argument(std::string("the text is not an outcome's: ") + error.what());
  }
}

}  // namespace roomcut
