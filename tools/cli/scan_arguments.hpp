// The options of the commands that take scans. Only arguments.cpp includes this.
#pragma once

#include <algorithm>
#include <type_traits>

#include "host/batch/settings.hpp"
#include "roomcut/superpoints.hpp"
#include "tools/cli/batch.hpp"
#include "tools/cli/common_arguments.hpp"

namespace roomcut::cli {

/// A preset and the settings that override it, in whatever order they were given.
struct Settings {
  Rules preset = Rules::kDefault;
  int ablation = 0;
  std::vector<std::function<void(SegmentOptions&)>> overrides;

  SegmentOptions resolve(SegmentOptions options = {}) const {
    if (preset == Rules::kPaper) options = SegmentOptions::paper();
    if (ablation != 0) options = SegmentOptions::paper_ablation(ablation);
    for (const auto& apply : overrides) apply(options);
    return options;
  }
};

template <class T>
CLI::Option* add_setting(CLI::App& command, std::string name, T SegmentOptions::* member, const char* help,
                         Settings& settings) {
  std::ranges::replace(name, '_', '-');
  const auto set = [&settings, member](const T& value) {
    settings.overrides.emplace_back([=](SegmentOptions& options) { options.*member = value; });
  };
  const T standard = SegmentOptions{}.*member;
  if constexpr (std::is_same_v<T, bool>) {
    const auto set_flag = [set](std::int64_t votes) { set(votes > 0); };
    return command.add_flag_function("--" + name + ",!--no-" + name, set_flag, help)->take_last();
  } else if constexpr (std::is_enum_v<T>) {
    return add_choice<T>(command, "--" + name, batch::value_names(standard), set, help)
        ->default_str(batch::value_name(standard));
  } else {
    return command.add_option_function<T>("--" + name, set, help)->default_str(fmt::to_string(standard));
  }
}

inline void add_settings(CLI::App& command, Settings& settings) {
  const std::string group = "Settings, which override a preset";
  add_preset(command, settings.preset, "paper takes the published rules and constants");
  command.add_option("--ablation", settings.ablation, "The paper's variant MCGC-N, in place of a preset")
      ->check(CLI::Range(1, 5).description("1..5"));
  batch::for_each_setting([&](const char* name, auto member, const char* help) {
    add_setting(command, name, member, help, settings)->group(group);
  });
}

inline void add_frame_settings(CLI::App& command, Settings& settings) {
  batch::for_each_frame_setting([&](const char* name, auto member, const char* help) {
    add_setting(command, name, member, help, settings);
  });
}

inline void add_scans(CLI::App& command, std::vector<Path>& scans) {
  command.add_option("scans", scans, "Point clouds, S3DIS or ScanNet folders, or folders to search for them")
      ->type_name("FILE")
      ->required()
      ->configurable(false);
}

template <class Own>
struct ScanCall : BatchCall {
  Own own;
  Settings settings;
};

inline void add_segment(CLI::App& app, Command& chosen) {
  const auto call = std::make_shared<ScanCall<SegmentTaskOptions>>();
  auto& command = *app.add_subcommand("segment", "Label every point with its part, object and structure");
  add_scans(command, call->inputs);
  add_common(command, *call,
             "A cloud (.ply .pcd .las .laz .csv), labels (.npy), a picture (.html .png), a plan (.dxf .svg), "
             "or a folder DIR/; repeatable",
             "What a folder gets: ply (the default) or another extension; repeatable",
             "Write the objects, planes, settings used and times");
  command.add_option("--split", call->own.split, "Write a file for each object into this folder")
      ->type_name("DIR");
  command
      .add_option("--profiles", call->own.profiles,
                  "With --method slices, write the profiles as .ply or .csv, or into a folder DIR/")
      ->type_name("FILE");
  add_batch(command, *call);
  add_settings(command, call->settings);
  on_call(command, call, chosen, [call] {
    if (!call->own.split && !call->report && !call->own.profiles) require_output(*call, "segment");
    call->own.segment = call->settings.resolve();
    return run_batch(segment_task(*call, call->own), call->quiet);
  });
}

inline void add_graph(CLI::App& app, Command& chosen) {
  const auto call = std::make_shared<ScanCall<GraphTaskOptions>>();
  auto& command = *app.add_subcommand("graph", "Say how a scan's floors, walls, objects and parts relate");
  add_scans(command, call->inputs);
  add_common(command, *call, "The graph (.json .ttl .dot .html), or a folder DIR/; repeatable",
             "What a folder gets: json (the default) or another extension; repeatable",
             "Write the counts, settings used and times");
  auto* const labels =
      command.add_option("--labels", call->own.labels, "Take the labels from this .npy or labelled cloud")
          ->type_name("FILE");
  command.add_flag("--relabel", call->own.relabel, "Segment the scan even if it has labels")
      ->excludes(labels);
  add_batch(command, *call);
  add_settings(command, call->settings);
  on_call(command, call, chosen, [call] {
    require_output(*call, "graph");
    call->own.segment = call->settings.resolve();
    return run_batch(graph_task(*call, call->own), call->quiet);
  });
}

inline void add_superpoints(CLI::App& app, Command& chosen) {
  const auto call = std::make_shared<ScanCall<SegmentOptions>>();
  SegmentOptions& options = call->own;
  auto& command =
      *app.add_subcommand("superpoints", "Cut scans into supervoxels, with their adjacency and features");
  add_scans(command, call->inputs);
  add_common(command, *call, "Every array (.npz), each point's id (.npy), or a folder DIR/; repeatable",
             "What a folder gets: npz (the default) or npy; repeatable",
             "Write the counts, settings used and times");
  command
      .add_option("--size,--patch-m", options.patch_m,
                  "The distance between their seeds, in metres; 0 follows the voxel")
      ->capture_default_str();
  batch::for_each_setting([&](std::string_view name, auto member, const char* help) {
    if (name == "voxel_m" || name.ends_with("_range"))
      add_setting(command, std::string(name), member, help, call->settings);
  });
  add_frame_settings(command, call->settings);
  add_batch(command, *call);
  on_call(command, call, chosen, [call] {
    require_output(*call, "superpoints");
    return run_batch(superpoints_task(*call, call->settings.resolve(call->own)), call->quiet);
  });
}

}  // namespace roomcut::cli
