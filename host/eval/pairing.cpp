#include "host/eval/pairing.hpp"

#include <algorithm>
#include <set>

#include "host/io/failure.hpp"
#include "host/io/scan_folder.hpp"
#include "host/io/words.hpp"
#include "roomcut/io.hpp"

namespace roomcut::eval {
namespace {

namespace fs = std::filesystem;

/// Of a scene's files, that of the earliest kind is read.
enum class Kind : std::uint8_t { kArray, kCloud, kImage, kText, kGraph, kOther };

Kind kind_of(const Path& path) {
  const std::string extension = io::lower_case(path.extension().string()) + ' ';
  const auto among = [&](std::string_view list) {
    return extension.size() > 1 && list.find(extension) != std::string_view::npos;
  };
  if (among(".npy .npz ")) return Kind::kArray;
  if (among(".png .pgm ")) return Kind::kImage;
  if (among(".txt .csv .tsv .labels ")) return Kind::kText;
  if (io::has_scan_extension(path)) return Kind::kCloud;
  return among(".json ") ? Kind::kGraph : Kind::kOther;
}

struct Found {
  Path path;
  Kind kind;
  std::string name;  ///< of its scene, below the folder that was searched
  bool says_truth = false;
  std::optional<Level> level{};
};

/// Takes `word`, and the dot or underscore before it, from the end of a name.
bool take_suffix(std::string& name, std::string_view word) {
  if (name.size() <= word.size() + 1 || !io::lower_case(name).ends_with(word)) return false;
  const std::size_t mark = name.size() - word.size() - 1;
  if (name[mark] != '.' && name[mark] != '_') return false;
  name.resize(mark);
  return true;
}

/// Takes `word`, and the underscore behind it, from the start of a name's last part.
bool take_prefix(std::string& name, std::string_view word) {
  const std::size_t start = name.rfind('/') + 1;
  const std::string prefix = std::string(word) + '_';
  if (name.size() <= start + prefix.size() || io::lower_case(name.substr(start, prefix.size())) != prefix)
    return false;
  name.erase(start, prefix.size());
  return true;
}

Found describe(const Path& path, const Path& below, bool is_folder) {
  if (is_folder) return {path, Kind::kCloud, below.generic_string()};
  Found found{path, kind_of(path), Path(below).replace_extension().generic_string()};
  found.says_truth = take_suffix(found.name, "truth") || take_prefix(found.name, "truth");
  // A scan may well be named after a floor, so only arrays and images say their level, and none says that
  // one.
  for (const Level level : {Level::kObject, Level::kPart, Level::kStructure}) {
    if (found.kind != Kind::kCloud && found.kind != Kind::kGraph && !found.level &&
        take_suffix(found.name, name_of(level)))
      found.level = level;
  }
  return found;
}

void search(const Path& folder, const Path& below, std::set<Path>& seen, std::vector<Found>& found) {
  if (!seen.insert(fs::canonical(folder)).second) return;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const Path name = entry.path().filename();
    if (name.string().starts_with('.')) continue;
    const bool is_folder = entry.is_directory();
    if (is_folder && !is_scan_folder(entry.path())) {
      search(entry.path(), below / name, seen, found);
    } else if (is_folder || kind_of(name) != Kind::kOther) {
      found.push_back(describe(entry.path(), below / name, is_folder));
    }
  }
}

bool is_single(const Path& path) { return !fs::is_directory(path) || is_scan_folder(path); }

/// By name, and then with the best file of each scene first.
std::vector<Found> list_files(const Path& path) {
  if (!fs::exists(path)) io::refuse("{}: there is no such file or folder", path.string());
  if (is_single(path)) {
    const bool is_folder = fs::is_directory(path);
    return {describe(path, (is_folder ? fs::canonical(path) : path).filename(), is_folder)};
  }
  std::set<Path> seen;
  std::vector<Found> found;
  search(path, {}, seen, found);
  std::ranges::sort(found, {}, [](const Found& one) { return std::tie(one.name, one.kind, one.path); });
  return found;
}

using Scenes = std::map<std::string, Side>;

template <class Test>
Scenes scenes_of(const std::vector<Found>& files, const Test& is_wanted) {
  Scenes scenes;
  for (const Found& file : files) {
    if (!is_wanted(file)) continue;
    Side& side = scenes[file.name];
    if (file.level) side.levels.emplace(*file.level, file.path);
    if (!file.level && side.whole.empty()) side.whole = file.path;
  }
  return scenes;
}

/// A folder of truths has scans, photos and notes in it too.
Scenes true_scenes(const std::vector<Found>& files) {
  const auto standing = [](const Found& file) {
    return file.says_truth || file.level ? 0 : file.kind < Kind::kText ? 1 : file.kind == Kind::kText ? 2 : 3;
  };
  int best = 3;
  for (const Found& file : files) best = std::min(best, standing(file));
  return scenes_of(files, [&](const Found& file) { return standing(file) == best; });
}

std::string last_of(const std::string& name) { return name.substr(name.rfind('/') + 1); }

/// Finds a scene by its name or, where the folders are laid out differently, by a last part that is unique on
/// both sides.
class Index {
 public:
  Index(const Scenes& scenes, const Scenes& truths) : scenes_(scenes) {
    for (const auto& [name, side] : scenes) {
      std::string last = last_of(name);
      by_last_.emplace(last, &side);
      if (take_suffix(last, "color") || take_suffix(last, "depth") || take_prefix(last, "depth"))
        by_last_.emplace(last, &side);
    }
    for (const auto& truth : truths) true_lasts_.insert(last_of(truth.first));
  }

  const Side* find(const std::string& name) const {
    if (scenes_.contains(name)) return &scenes_.at(name);
    const std::string last = last_of(name);
    return by_last_.count(last) == 1 && true_lasts_.count(last) == 1 ? by_last_.find(last)->second : nullptr;
  }

 private:
  const Scenes& scenes_;
  std::multimap<std::string, const Side*> by_last_;
  std::multiset<std::string> true_lasts_;
};

/// Those that the options name, or else those beside the truths.
Scenes find_scans(const Path& truth, const std::vector<Found>& true_files, const EvalOptions& options) {
  if (!options.scan.empty())
    return scenes_of(list_files(options.scan), [](const Found& file) {
      return !file.says_truth && !file.level && file.kind != Kind::kImage && file.kind != Kind::kGraph &&
             file.kind != Kind::kArray;
    });
  std::vector<Found> files = true_files;
  for (const char* extension : {".ply", ".pcd", ".las", ".laz", ".e57"}) {
    const Path scan = truth.parent_path() / (files.front().name + extension);
    if (is_single(truth) && fs::exists(scan)) files.push_back({scan, Kind::kCloud, files.front().name});
  }
  return scenes_of(files, [](const Found& file) { return file.kind == Kind::kCloud; });
}

std::vector<Pair> pair_up(const Path& predicted, const Path& truth, const EvalOptions& options,
                          std::vector<std::string>& notes) {
  const std::vector<Found> predicted_files = list_files(predicted);
  const std::vector<Found> true_files = list_files(truth);
  const Scenes truths = true_scenes(true_files);
  if (truths.empty())
    io::refuse("{}: it holds no labels; docs/eval.md lists the files that are read", truth.string());
  const bool lone = is_single(predicted);
  const bool graphs = is_graph(truths.begin()->second.first());
  // Labels may lie beside their truths, which are then no predictions.
  const bool mixed = std::ranges::any_of(
      predicted_files, [](const Found& file) { return !file.says_truth && file.kind != Kind::kCloud; });
  const Scenes predictions = scenes_of(predicted_files, [&](const Found& file) {
    return lone || ((file.kind == Kind::kGraph) == graphs && !(mixed && file.says_truth));
  });
  const Scenes scans = find_scans(truth, true_files, options);
  const Index prediction_index(predictions, truths);
  const Index scan_index(scans, truths);

  std::vector<Pair> pairs;
  std::vector<std::string> missing;
  for (const auto& [name, true_side] : truths) {
    const Side* const side =
        lone && is_single(truth) ? &predictions.begin()->second : prediction_index.find(name);
    if (side == nullptr) {
      missing.push_back(name);
      continue;
    }
    const Side* const scan = scan_index.find(name);
    Pair& pair = pairs.emplace_back(Pair{name, *side, true_side, scan != nullptr ? scan->whole : Path()});
    if (options.scan.empty()) continue;
    if (is_single(options.scan)) pair.scan = options.scan;
    if (pair.scan.empty())
      io::refuse("{}: it has no scan named {}", options.scan.string(), io::excerpt(name));
  }
  if (missing.empty() || (lone && !pairs.empty())) return pairs;
  const std::string lack =
      fmt::format("{}: there is no prediction for {} of the {} truths in {}, such as {}", predicted.string(),
                  missing.size(), truths.size(), truth.string(), io::excerpt(missing.front()));
  if (pairs.empty()) io::refuse("{}; files are paired by name", lack);
  if (!options.partial) io::refuse("{}; make them, or leave those out with --partial", lack);
  notes.push_back(lack + "; they are left out");
  return pairs;
}

}  // namespace

bool is_graph(const Path& path) { return kind_of(path) == Kind::kGraph; }
bool is_raster(const Path& path) { return kind_of(path) == Kind::kArray || kind_of(path) == Kind::kImage; }

std::vector<Pair> pair_files(const Path& predicted, const Path& truth, const EvalOptions& options,
                             std::vector<std::string>& notes) {
  try {
    return pair_up(predicted, truth, options, notes);
  } catch (const fs::filesystem_error& error) {
    io::refuse("{}: {}", error.path1().string(), error.code().message());
  }
}

}  // namespace roomcut::eval
