// The options of `roomcut train`. Only arguments.cpp includes this.
#pragma once

#include <memory>

#include "tools/cli/common_arguments.hpp"
#include "tools/cli/train.hpp"

namespace roomcut::cli {

/// Sets `chosen` if the command is called.
inline void add_train(CLI::App& app, Command& chosen) {
  const auto call = std::make_shared<TrainCall>();
  train::TrainOptions& options = call->options;
  CLI::App& command =
      *app.add_subcommand("train", "Train a network on your own data")
           ->require_subcommand(1)
           ->add_subcommand("floor", "Train the network of `roomcut floor` on photos and their masks");
  command
      .add_option(
          "folders", options.folders,
          "NAME.jpg beside its mask NAME.png (255 floor, 0 other, 128 unknown), or images/ and masks/")
      ->type_name("DIR")
      ->required();
  options.output = "floor-model";
  command
      .add_option("-o,--output", options.output,
                  "The model's folder; a run that was stopped goes on from there")
      ->type_name("DIR")
      ->capture_default_str();
  command
      .add_option("--from", options.start,
                  "Start from this model, or from timm/mobilenetv3_large_100.ra_in1k by name or file, and "
                  "not from the shipped model")
      ->type_name("PATH");
  command
      .add_option("--teacher", options.teacher,
                  "facebook/dinov2-small by name or file, whose features the network also learns")
      ->type_name("PATH");
  command.add_option("--steps", options.steps, "Steps on photos; a twelfth as many on clips follow")
      ->check(CLI::Range(1, 100'000'000))
      ->capture_default_str();
  command.add_option("--batch", options.batch, "Images in a step")
      ->check(CLI::Range(1, 256))
      ->capture_default_str();
  command.add_option("--rendered", options.rendered, "Generated views to mix in, as a quarter of the images")
      ->check(CLI::Range(0, 20'000))
      ->capture_default_str();
  command.add_option("--hold-out", options.hold_out, "The share of the photos kept for validation")
      ->check(CLI::Range(0.0, 0.5))
      ->capture_default_str();
  command
      .add_option("--rate", options.rate,
                  "Of learning: 1 from an encoder and 0.25 from a model, unless given")
      ->check(CLI::Range(0.001, 4.0));
  command.add_option("--checkpoint-every", options.checkpoint_s, "Seconds between checkpoints")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  command.add_option("--seed", options.seed, "The same seed, machine and threads give the same weights")
      ->capture_default_str();
  add_engine(command, call->engine);
  add_quiet(command, call->quiet);
  command.callback([call, &chosen] { chosen = [call] { return train_floor(*call); }; });
}

}  // namespace roomcut::cli
