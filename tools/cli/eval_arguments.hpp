// The options of `roomcut eval`. Only arguments.cpp includes this.
#pragma once

#include "tools/cli/common_arguments.hpp"
#include "tools/cli/eval.hpp"

namespace roomcut::cli {

inline void add_label_source(CLI::App& command, const std::string& side, const std::string& fields,
                             const std::string& none, const char* none_help, LabelSource& source) {
  command.add_option(fields, source.fields, "The " + side + "'s field of labels; repeatable with levels")
      ->type_name("[LEVEL=]NAME")
      ->allow_extra_args(false);
  const auto set = [&source](const std::vector<std::string>& words) {
    source.none.emplace();
    for (const std::string& word : words) {
      if (word != "none" && !CLI::detail::lexical_cast(word, source.none->emplace_back()))
        throw CLI::ConversionError("'" + word + "' is not a whole number, nor 'none'");
    }
  };
  command.add_option_function<std::vector<std::string>>(none, set, none_help)
      ->type_name("N,...")
      ->delimiter(',')
      ->allow_extra_args(false);
}

/// Sets `chosen` if the command is called.
inline void add_eval(CLI::App& app, Command& chosen) {
  const auto call = std::make_shared<EvalCall>();
  EvalOptions& options = call->options;
  auto& command = *app.add_subcommand("eval", "Score any tool's labels, masks or graphs against the truth");
  command.add_option("predicted", call->predicted, "Labels, a mask or a graph, or a folder of them")
      ->type_name("PATH")
      ->required();
  command.add_option("truth", call->truths, "Likewise; several are as many annotators")
      ->type_name("PATH")
      ->required();
  command.add_option("--format", call->format, "What is printed")
      ->check(CLI::IsMember({"table", "csv", "json"}))
      ->capture_default_str();
  command.add_flag_callback("--json", [call] { call->format = "json"; }, "The same as --format json");
  command.add_option("-o,--output", call->outputs, "Also write a .csv or .json; repeatable")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command.add_flag("--each", call->each, "Give each scene's scores too");
  command
      .add_option("--metrics", call->metrics, "Keep only these scores, such as f1_50,object.cover,structure")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_choice<Level>(
      command, "--level", kLevelNames, [&options](Level level) { options.level = level; },
      "Score only this, which plain arrays then hold");
  add_label_source(command, "prediction", "--field", "--unlabelled",
                   "Predicted values that are no segment, or none; by default the negative ones, or else 0",
                   options.predicted);
  add_label_source(command, "truth", "--truth-field", "--ignore", "True values that are not scored; likewise",
                   options.truth);
  command
      .add_option("--confidence-field", options.confidence_field,
                  "What AP ranks segments by, instead of their size")
      ->type_name("NAME");
  command.add_flag("--superpoints", options.superpoints, "Score the prediction as an over-segmentation");
  auto* const scan = command
                         .add_option("--scan", options.scan,
                                     "The points, or a folder of scans, if they do not lie beside the truth")
                         ->type_name("PATH");
  command
      .add_flag_callback(
          "--no-points", [&options] { options.use_points = false; }, "Read no scan, and score no boxes")
      ->excludes(scan);
  command.add_flag("--partial", options.partial, "Leave out truths that have no prediction");
  add_threads(command, options.threads);
  add_quiet(command, call->quiet);
  command.callback([call, &chosen] { chosen = [call] { return eval(*call); }; });
}

}  // namespace roomcut::cli
