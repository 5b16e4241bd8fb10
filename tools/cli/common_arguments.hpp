// The options that several commands take. Only arguments.cpp includes this.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <fstream>
#include <memory>
#include <stdexcept>

#include "host/batch/settings.hpp"
#include "tools/cli/arguments.hpp"
#include "tools/cli/calls.hpp"

namespace roomcut::cli {

/// An option that takes one of `names`, and calls `set` with the value of the enumeration at that place.
template <class Enum, class Names, class Set>
CLI::Option* add_choice(CLI::App& command, const std::string& option, const Names& names, const Set& set,
                        const char* help) {
  const std::vector<std::string> words(names.begin(), names.end());
  const auto set_named = [words, set](const std::string& word) {
    set(static_cast<Enum>(std::ranges::find(words, word) - words.begin()));
  };
  return command.add_option_function<std::string>(option, set_named, help)->check(CLI::IsMember(words));
}

inline void add_preset(CLI::App& command, Rules& preset, const char* help) {
  add_choice<Rules>(
      command, "--preset", batch::value_names(preset), [&preset](Rules rules) { preset = rules; }, help);
}

inline void add_threads(CLI::App& command, unsigned& threads) {
  command.add_option("--threads", threads, "CPU threads; 0 takes every core")->capture_default_str();
}

inline void add_quiet(CLI::App& command, bool& quiet) {
  command.add_flag("-q,--quiet", quiet, "Print only errors");
}

inline void add_engine(CLI::App& command, EngineOptions& engine) {
  command.add_option("--device", engine.device, "auto, cpu, cuda or cuda:N")->capture_default_str();
  add_threads(command, engine.threads);
}

inline void add_common(CLI::App& command, BatchCall& call, const char* output_help, const char* format_help,
                       const char* report_help) {
  command.add_option("-o,--output", call.outputs, output_help)
      ->type_name("OUT")
      ->allow_extra_args(false)
      ->configurable(false);
  command.add_option("--format", call.formats, format_help)->allow_extra_args(false);
  command.add_option("--report", call.report, report_help)->type_name("FILE.json");
  command.add_option("--config", call.config, "Read options from a TOML file; the command line overrides it")
      ->type_name("TOML")
      ->check(CLI::ExistingFile.description(""))
      ->configurable(false);
  add_engine(command, call.engine);
  add_quiet(command, call.quiet);
}

inline void add_batch(CLI::App& command, BatchCall& call) {
  const std::string group = "Batches";
  command
      .add_option_function<std::string>(
          "--shard", [&call](const std::string& text) { call.shard = Shard::parse(text); },
          "Take every Nth input, for one task of a job array; I counts from 0 or from 1")
      ->type_name("I/N")
      ->group(group);
  command
      .add_option("--memory", call.memory_bytes,
                  "The budget for the inputs in hand, such as 4GB; by default half of what may be used")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE")
      ->group(group);
  command.add_flag("--redo", call.redo, "Also do the inputs that are up to date")->group(group);
}

// CLI11's set_config serves only the top-level command, whose file would need a [segment] heading.
inline void read_config(CLI::App& command, const Path& path) {
  std::ifstream file(path);
  if (!file) throw std::invalid_argument(path.string() + ": cannot be read; check its permissions");
  try {
    command.allow_config_extras(CLI::config_extras_mode::error)->parse_from_stream(file);
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(fmt::format("{}: {}; the keys are the long options of `roomcut {} --help`",
                                            path.string(), error.what(), command.get_name()));
  }
}

/// If the command is called, reads its config file and makes `run` the chosen one.
inline void on_call(CLI::App& command, const std::shared_ptr<const BatchCall>& call, Command& chosen,
                    const Command& run) {
  command.callback([&command, call, &chosen, run] {
    if (chosen) return;  // reading the file calls this again
    chosen = run;
    if (call->config) read_config(command, *call->config);
  });
}

inline void require_output(const BatchCall& call, std::string_view command) {
  if (call.outputs.empty())
    throw std::invalid_argument(fmt::format("--output is required; see `roomcut {} --help`", command));
}

}  // namespace roomcut::cli
