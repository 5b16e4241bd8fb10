// The options of `roomcut rgbd`. Only arguments.cpp includes this.
#pragma once

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "host/batch/settings.hpp"
#include "host/io/words.hpp"
#include "tools/cli/common_arguments.hpp"
#include "tools/cli/rgbd.hpp"

namespace roomcut::cli {

inline ImageSize parse_size(const std::string& text) {
  const std::size_t cut = text.find('x');
  const std::size_t width = io::parse_count(text.substr(0, cut)).value_or(0);
  const std::size_t height = cut == std::string::npos ? 0 : io::parse_count(text.substr(cut + 1)).value_or(0);
  if (std::min(width, height) == 0 || std::max(width, height) > kMaxImageSide)
    throw CLI::ValidationError(
        "--size", fmt::format("{} is not like 640x480, with sides up to {}", text, kMaxImageSide));
  return {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)};
}

inline void add_frame_inputs(CLI::App& command, RgbdCall& call) {
  command.option_defaults()->group("Frames");
  command
      .add_option("input", call.inputs,
                  "Recordings, folders of them, depth files or organised .pcd; or - for standard input, or "
                  "kinect[:N]")
      ->type_name("")
      ->configurable(false);
  command.add_option("--depth", call.depth, "One frame's depth: 16-bit .png or .pgm, .npy or .pfm")
      ->type_name("FILE")
      ->configurable(false);
  command.add_option("--color", call.color, "Its colour: .jpg, .png or .ppm")
      ->type_name("FILE")
      ->configurable(false);
  command.add_option("--frames", call.own.frames, "Stop after this many")
      ->type_name("N")
      ->check(CLI::PositiveNumber.description(""));
  command
      .add_option_function<std::string>(
          "--size", [&call](const std::string& text) { call.size = parse_size(text); },
          "Of the frames on standard input, if the camera does not say")
      ->type_name("WxH");
  command.add_flag("--with-color", call.with_color, "On standard input, RGB follows each depth image");
  command.add_flag("--live", call.live,
                   "Drop the frames of standard input that come too fast, and count them");
}

inline void add_camera(CLI::App& command, SourceOptions& source) {
  command.option_defaults()->group("The camera");
  command
      .add_option("--camera", source.camera,
                  fmt::format("A calibration (OpenCV, ROS, Open3D, RGBDemo), fx,fy,cx,cy, or one of {}",
                              fmt::join(camera_presets(), " ")))
      ->type_name("CAMERA");
  command.add_flag("--registered", source.registered,
                   "The depth is already on the calibration's colour pixels");
  command.add_option("--depth-scale", source.depth_units_per_m,
                     "Units a metre: 1000, but 5000 for TUM and 1 for floats");
  add_choice<DepthEncoding>(
      command, "--depth-format", batch::value_names(DepthEncoding{}),
      [&source](DepthEncoding encoding) { source.encoding = encoding; },
      "If the file or its folder does not say");
  command.add_option("--poses", source.poses, "Lines of time x y z qx qy qz qw, in a world whose z is up")
      ->type_name("FILE");
  const auto set_gravity = [&source](const std::vector<double>& g) {
    source.gravity = Xyz{g[0], g[1], g[2]};
  };
  command
      .add_option_function<std::vector<double>>("--gravity", set_gravity,
                                                "Down, in the camera's axes: 0,1,0 if it is level")
      ->type_name("X,Y,Z")
      ->delimiter(',')
      ->expected(3)
      ->allow_extra_args(false);
  command.add_option("--camera-height", source.camera_height_m, "Above the floor, in metres");
}

inline void add_rgbd_settings(CLI::App& command, RgbdOptions& options) {
  command.option_defaults()->group("Settings");
  add_preset(command, options.rules, "paper runs the published method");
  command
      .add_flag("--carry-over,!--no-carry-over", options.carry_over,
                "Keep gravity, the floor and object ids from frame to frame")
      ->take_last();
  batch::for_each_grid_setting([&](std::string name, double GridOptions::* member, const char* help) {
    std::ranges::replace(name, '_', '-');
    command.add_option("--" + name, options.grid_options.*member, help)->capture_default_str();
  });
}

inline void add_rgbd(CLI::App& app, Command& chosen) {
  const auto shared = std::make_shared<RgbdCall>();
  RgbdCall& call = *shared;
  auto& command =
      *app.add_subcommand("rgbd", "Label every pixel of an RGB-D frame, a recording or a live stream");
  add_common(
      command, call,
      "Labels (.npy .png), .overlay.png, .json, .height.npy, .grid.png, a cloud (.ply .pcd .html), a folder "
      "DIR/, or a line of JSON a frame (.jsonl, or - for standard output); repeatable",
      "What a folder gets: npy (the default), png, overlay, json, height, grid, ply and so on; repeatable",
      "Write the camera and settings used, counts and times");
  command
      .add_option("--features", call.own.features,
                  "With --preset paper, write its feature image, or one a frame into DIR/")
      ->type_name("FILE.npy");
  add_batch(command, call);
  add_frame_inputs(command, call);
  add_camera(command, call.own.source);
  add_rgbd_settings(command, call.own.rgbd);
  on_call(command, shared, chosen, [shared] { return rgbd(*shared); });
}

}  // namespace roomcut::cli
