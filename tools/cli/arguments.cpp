// With its *_arguments.hpp, the only file that includes CLI11, which is slow to compile.
#include "tools/cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <stdexcept>

#include "tools/cli/common_arguments.hpp"
#include "tools/cli/eval_arguments.hpp"
#include "tools/cli/floor_arguments.hpp"
#include "tools/cli/rgbd_arguments.hpp"
#include "tools/cli/scan_arguments.hpp"
#include "tools/cli/train_arguments.hpp"

namespace roomcut::cli {
namespace {

void add_info(CLI::App& app, Command& chosen) {
  const auto call = std::make_shared<InfoCall>();
  const auto settings = std::make_shared<Settings>();
  auto& command = *app.add_subcommand("info", "Describe a scan or, with no file, the devices");
  command.add_option("file", call->scan, "A point cloud")->type_name("FILE");
  command.add_flag("--json", call->json, "Print JSON");
  add_frame_settings(command, *settings);
  add_engine(command, call->engine);
  command.callback([call, settings, &chosen] {
    call->options = settings->resolve();
    chosen = [call] { return info(*call); };
  });
}

void add_generate(CLI::App& app, Command& chosen) {
  const auto shared = std::make_shared<GenerateCall>();
  GenerateCall& call = *shared;
  auto& command = *app.add_subcommand("generate", "Make a scan of a furnished room, with its true labels");
  command
      .add_option("-o,--output", call.scan,
                  "The scan without labels, or a folder DIR/ for an RGB-D recording")
      ->type_name("OUT")
      ->required();
  command.add_option("--truth", call.truths, "The true labels, as .ply, .npy or .png; repeatable")
      ->type_name("FILE");
  command.add_option("--seed", call.spec.seed, "Picks the room")->capture_default_str();
  command.add_option("--points", call.spec.points, "How many points the scan has")->capture_default_str();
  command.add_option("--noise", call.spec.noise_m, "The range's standard deviation, in metres")
      ->capture_default_str();
  command.add_option("--frames", call.frames, "How many frames a recording has")->capture_default_str();
  command.add_option("--camera-height", call.camera_height_m, "A recording's, in metres")
      ->capture_default_str();
  add_threads(command, call.spec.threads);
  add_quiet(command, call.quiet);
  command.callback([shared, &chosen] { chosen = [shared] { return generate(*shared); }; });
}

struct Entry {
  std::string_view name;
  void (*add)(CLI::App&, Command&);
};

constexpr auto kCommands = std::to_array<Entry>({{"segment", add_segment},
                                                 {"graph", add_graph},
                                                 {"rgbd", add_rgbd},
                                                 {"floor", add_floor},
                                                 {"train", add_train},
                                                 {"eval", add_eval},
                                                 {"superpoints", add_superpoints},
                                                 {"info", add_info},
                                                 {"generate", add_generate}});

Command print(const std::string& text) {
  return [text] {
    fmt::print("{}", text);
    return kSuccess;
  };
}

}  // namespace

Command parse_arguments(int argc, const char* const* argv) {
  CLI::App app("Cuts indoor scans into floor, ceiling, walls, objects and their parts.", "roomcut");
  app.set_version_flag("--version", fmt::format("roomcut {}\n", version()));
  app.require_subcommand(0, 1);
  Command chosen;
  // Setting up every command's options would take as long as cutting a small scan.
  const auto called = std::ranges::find(kCommands, std::string_view(argc > 1 ? argv[1] : ""), &Entry::name);
  for (const Entry& entry : kCommands) {
    if (called == kCommands.end() || &entry == &*called) entry.add(app, chosen);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return print(app.help());
  } catch (const CLI::CallForVersion& call) {
    return print(call.what());
  } catch (const CLI::ParseError& error) {
    const auto named = app.get_subcommands();
    throw std::invalid_argument(fmt::format("{}; see `roomcut {}--help`", error.what(),
                                            named.empty() ? "" : named.front()->get_name() + " "));
  }
  if (!chosen) throw std::invalid_argument("name a command\n\n" + app.help());
  return chosen;
}

}  // namespace roomcut::cli
