// The options of `roomcut floor`. Only arguments.cpp includes this.
#pragma once

#include <memory>

#include "roomcut/floor_task.hpp"
#include "tools/cli/batch.hpp"
#include "tools/cli/common_arguments.hpp"

namespace roomcut::cli {

struct FloorCall : BatchCall {
  FloorTaskOptions options;
};

inline void add_floor_settings(CLI::App& command, FloorCall& call) {
  FloorOptions& floor = call.options.floor;
  command.option_defaults()->group("Settings");
  command.add_option("--model", floor.model, "Weights from `roomcut train floor`, in place of roomcut's own")
      ->type_name("DIR");
  command
      .add_option("--markers", call.options.markers,
                  "Strokes to obey, green on the floor and red off it: a picture, or a folder with NAME.png "
                  "for each photo")
      ->type_name("FILE");
  add_preset(command, floor.rules, "paper runs the published method");
  add_choice<Refinement>(
      command, "--refine", kRefinementNames, [&floor](Refinement refine) { floor.refine = refine; },
      "prune drops unsure patches of floor; merge also snaps borders to regions of colour");
  command.add_option("--threshold", floor.threshold, "Without merging, a higher probability is floor")
      ->capture_default_str();
  command.add_option("--sure", floor.sure, "The probability from which the network counts as sure")
      ->capture_default_str();
  command.add_option("--clusters", floor.clusters, "Of fuzzy c-means, 2 to 32")->capture_default_str();
}

/// Sets `chosen` if the command is called.
inline void add_floor(CLI::App& app, Command& chosen) {
  const auto call = std::make_shared<FloorCall>();
  auto& command = *app.add_subcommand("floor", "Find the floor in photos and video");
  command.add_option("inputs", call->inputs, "Photos, videos, or folders of them")
      ->type_name("")
      ->required()
      ->configurable(false);
  add_common(command, *call,
             "A folder DIR/, or for one input a mask (.png .npy .mkv), .overlay.png, .mp4, .probability.png, "
             ".probability.npy or .regions.png; repeatable",
             "What a folder gets: png (the default), overlay, probability, regions, npy, mp4, mkv and so on; "
             "repeatable",
             "Write the settings used, counts and times");
  add_batch(command, *call);
  add_floor_settings(command, *call);
  on_call(command, call, chosen, [call] {
    if (!call->report) require_output(*call, "floor");
    return run_batch(floor_task(*call, call->options), call->quiet);
  });
}

}  // namespace roomcut::cli
