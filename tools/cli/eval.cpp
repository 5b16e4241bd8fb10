#include "tools/cli/eval.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "host/batch/paths.hpp"
#include "host/graph/formats.hpp"
#include "host/io/output_file.hpp"
#include "host/io/words.hpp"
#include "tools/cli/messages.hpp"

namespace roomcut::cli {
namespace {

// Raise it when a key goes or a score changes its meaning; a new one needs no new version.
constexpr int kEvalVersion = 1;

using Row = std::vector<std::string>;

std::string level_of(const Score& score) { return score.name.substr(0, score.name.find('.')); }
std::string metric_of(const Score& score) { return score.name.substr(score.name.find('.') + 1); }

void keep_only(const std::vector<std::string>& metrics, EvalResult& result) {
  const auto is_named = [](const Score& score, const std::string& name) {
    return name == score.name || name == level_of(score) || name == metric_of(score);
  };
  for (const std::string& name : metrics) {
    if (std::ranges::none_of(result.scores, [&](const Score& score) { return is_named(score, name); }))
      throw std::invalid_argument("these inputs have no score '" + name +
                                  "'; leave --metrics out to see what they have");
  }
  const auto is_other = [&](const Score& score) {
    return std::ranges::none_of(metrics, [&](const std::string& name) { return is_named(score, name); });
  };
  std::erase_if(result.scores, is_other);
  for (auto& one : result.cases) std::erase_if(one.scores, is_other);
}

const Score* find(const Scores& scores, const std::string& name) {
  const auto found = std::ranges::find(scores, name, &Score::name);
  return found == scores.end() ? nullptr : &*found;
}

std::string rounded(const Score* score) {
  if (score == nullptr) return "-";
  const std::string metric = metric_of(*score);
  const int digits = metric == "pri" || metric == "vi" || metric == "gce" ? 3 : metric == "bde" ? 2 : 1;
  return fmt::format("{:.{}f}", score->value, digits);
}

std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t c = 1; c < row.size(); ++c) text += fmt::format("  {:>{}}", row[c], widths[c]);
    text += '\n';
  }
  return text;
}

/// A block for each level: a line for each score or, with `each`, for each scene.
std::string to_table(const EvalResult& result, bool each) {
  std::string text;
  for (auto first = result.scores.begin(), end = first; first != result.scores.end(); first = end) {
    end = std::find_if(first, result.scores.end(),
                       [&](const Score& score) { return level_of(score) != level_of(*first); });
    std::vector<Row> rows{{level_of(*first)}};
    const auto add_row = [&](const std::string& name, const Scores& scores) {
      Row& row = rows.emplace_back(1, name);
      for (auto score = first; score != end; ++score) row.push_back(rounded(find(scores, score->name)));
    };
    if (each) {
      std::transform(first, end, std::back_inserter(rows[0]), metric_of);
      for (const auto& [name, scores] : result.cases) add_row(name, scores);
      add_row("(all)", result.scores);
    } else {
      rows[0].push_back(counted(result.cases.size(), "scene"));
      for (auto score = first; score != end; ++score)
        rows.push_back({"  " + metric_of(*score), rounded(&*score)});
    }
    text += (text.empty() ? "" : "\n") + aligned(rows);
  }
  return text;
}

/// A spreadsheet would run a name that starts like a formula.
std::string csv_cell(const std::string& name) {
  std::string cell = name.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : name) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string to_csv(const EvalResult& result, bool each) {
  std::string text = "scene";
  for (const Score& column : result.scores) text += "," + column.name;
  const auto add_row = [&](const std::string& name, const Scores& scores) {
    text += "\n" + csv_cell(name);
    for (const Score& column : result.scores) {
      const Score* const score = find(scores, column.name);
      text += score == nullptr ? "," : fmt::format(",{}", score->value);
    }
  };
  for (std::size_t i = 0; each && i < result.cases.size(); ++i)
    add_row(result.cases[i].name, result.cases[i].scores);
  add_row("(all)", result.scores);
  return text + '\n';
}

std::string json_of(const Scores& scores) {
  Row members;
  for (const auto& [name, value] : scores) members.push_back(fmt::format(R"("{}": {})", name, value));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

std::string to_json(const EvalResult& result, bool each) {
  std::string text = fmt::format("{{\n  \"eval_version\": {},\n  \"scenes\": {},\n  \"scores\": {}",
                                 kEvalVersion, result.cases.size(), json_of(result.scores));
  Row lines;
  for (const auto& [name, scores] : result.cases)
    lines.push_back(
        fmt::format(R"(    {{"scene": {}, "scores": {}}})", relations::quoted_text(name), json_of(scores)));
  if (each) text += fmt::format(",\n  \"each\": [\n{}\n  ]", fmt::join(lines, ",\n"));
  return text + "\n}\n";
}

std::string format_of(const Path& output) {
  const std::string extension = io::lower_case(output.extension().string());
  if (extension != ".csv" && extension != ".json")
    throw std::invalid_argument(output.string() + ": scores are written as .csv or .json");
  return extension.substr(1);
}

}  // namespace

ExitStatus eval(const EvalCall& call) {
  std::ranges::for_each(call.outputs, format_of);
  EvalResult result = evaluate(call.predicted, call.truths, call.options);
  batch::refuse_collisions(result.files, call.outputs);
  if (!call.quiet) {
    for (const std::string& note : result.notes) print_error(note.c_str());
  }
  if (result.scores.empty())
    throw Error(call.truths.front().string() +
                ": no point of the truth has a label; are the right values ignored?");
  if (!call.metrics.empty()) keep_only(call.metrics, result);
  const auto text_in = [&](const std::string& format) {
    return (format == "csv" ? to_csv : format == "json" ? to_json : to_table)(result, call.each);
  };
  for (const Path& output : call.outputs) write_file(output, text_in(format_of(output)));
  if (!call.quiet || call.outputs.empty()) fmt::print("{}", text_in(call.format));
  return kSuccess;
}

}  // namespace roomcut::cli
