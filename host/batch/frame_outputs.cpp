#include "host/batch/frame_outputs.hpp"

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "host/batch/frame_json.hpp"
#include "host/batch/paths.hpp"
#include "host/io/words.hpp"
#include "roomcut/error.hpp"
#include "roomcut/write_frame.hpp"

namespace roomcut::batch {

std::string ending_of(std::string format) {
  format = io::trimmed(io::lower_case(format), ".");
  for (const char* picture : {"overlay", "part", "structure", "grid"}) {
    if (format == picture) return "." + format + ".png";
  }
  return "." + format + (format == "height" || format == "features" ? ".npy" : "");
}

FrameOutputs::FrameOutputs(BatchOptions call, RgbdTaskOptions own)
    : call_(std::move(call)), own_(std::move(own)), options_(own_.rgbd) {
  options_.shapes = false;
  options_.stages = call_.report.has_value();
  if (!call_.formats.empty() && std::ranges::none_of(call_.outputs, is_folder))
    throw std::invalid_argument(
        "--format needs a folder, -o DIR/; the end of a file's name picks its format");
  for (const Path& output : call_.outputs) {
    if (output == "-") {
      takes_stdout_ = options_.shapes = true;
    } else if (is_folder(output)) {
      for (const std::string& format : call_.formats) add(output, ending_of(format));
      if (call_.formats.empty()) add(output, ".npy");
    } else if (output.extension() == ".jsonl") {
      if (log_path_) throw std::invalid_argument(output.string() + ": one .jsonl file is enough");
      log_path_ = output;
      options_.shapes = true;
    } else {
      add(output, "");
    }
  }
  if (own_.features) {
    if (!is_folder(*own_.features) && own_.features->extension() != ".npy")
      throw std::invalid_argument(own_.features->string() +
                                  ": --features takes a .npy file or a folder DIR/");
    targets_.push_back({*own_.features, is_folder(*own_.features) ? ".features.npy" : "", Kind::kFeatures});
    options_.features = true;
  }
  check_report_name(call_.report);
  options_.validate();
}

SourceOptions FrameOutputs::source_options(unsigned threads) const {
  SourceOptions source = own_.source;
  source.color = options_.points || options_.rules == Rules::kPaper;
  source.threads = threads;
  return source;
}

void FrameOutputs::add(const Path& path, const std::string& ending) {
  Target target{path, ending, Kind::kFrame};
  const Path example = target.path_for("FRAME");
  if (io::lower_case(example.extension().native()) == ".json") {
    target.kind = Kind::kJson;
    options_.shapes = true;
  } else {
    try {
      request_output(example, options_);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(error.what() + std::string(ending.empty() ? " .json .jsonl" : " .json"));
    }
  }
  targets_.push_back(target);
}

void FrameOutputs::check(const FrameSource& source) const {
  std::vector<std::string> names = source.names();
  if (own_.frames != 0 && names.size() > own_.frames) names.resize(own_.frames);
  const bool is_one = names.size() == 1 || own_.frames == 1;
  if (names.empty()) names = {"000000"};
  std::vector<Path> first;
  for (const Target& target : targets_) {
    if (target.ending.empty() && !is_one) {
      throw std::invalid_argument(
          target.path.string() +
          ": one file cannot hold several frames; give a folder, -o DIR/, or a .jsonl");
    }
    first.push_back(target.path_for(names.front()));
  }
  if (log_path_) first.push_back(*log_path_);
  if (call_.report) first.push_back(*call_.report);
  refuse_collisions(call_.config ? std::vector{*call_.config} : std::vector<Path>{}, first);

  std::ranges::sort(names);
  if (const auto twin = std::ranges::adjacent_find(names); twin != names.end() && !targets_.empty())
    throw std::invalid_argument(*twin +
                                ": two frames have this name, and so would their outputs; rename one");

  ExistingOutputs existing;
  for (const Path& output : first) existing.add(output);
  for (const std::string& name : names) {
    for (const Target& target : targets_) existing.add(target.path_for(name));
  }
  if (existing.empty()) return;
  for (const std::string& input : source.files()) existing.refuse_replacing(input.c_str());
}

void FrameOutputs::open(const FrameSource& source) {
  check(source);
  for (const Target& target : targets_) {
    if (!target.ending.empty()) make_folder(target.path);
  }
  if (log_path_) log_.emplace(*log_path_);
  // A live run's report must not turn out to be unwritable only at the end.
  if (call_.report) const OutputFile trial(*call_.report);
}

Notes FrameOutputs::write(const std::string& name, const StreamResult& result, const Cloud* cloud) {
  Notes notes;
  for (const Target& target : targets_) {
    const Path path = target.path_for(name);
    if (target.kind == Kind::kJson) {
      write_file(path, describe_frame(name, result, Layout::kLines));
    } else if (target.kind == Kind::kFeatures) {
      write_features(path, result);
    } else {
      std::ranges::move(write_frame(path, result, cloud), std::back_inserter(notes));
    }
  }
  if (!log_ && !takes_stdout_) return notes;
  const std::string line = describe_frame(name, result, Layout::kOneLine);
  if (log_) log_->write_at(log_bytes_, line);
  log_bytes_ += line.size();
  if (takes_stdout_ && (std::fputs(line.c_str(), stdout) < 0 || std::fflush(stdout) != 0))
    throw Error("cannot write to standard output; is the disk full?");
  return notes;
}

void FrameOutputs::commit() {
  if (log_) log_->commit();
}

}  // namespace roomcut::batch
