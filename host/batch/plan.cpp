#include "host/batch/plan.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <stdexcept>

#include "host/batch/manifest.hpp"
#include "host/batch/words.hpp"
#include "host/io/scan_folder.hpp"

namespace roomcut::batch {
namespace {

namespace fs = std::filesystem;

/// Whether `path` or a folder above it is among `places`.
bool lies_in(const std::set<std::string>& places, Path path) {
  for (; path.has_relative_path(); path = path.parent_path()) {
    if (places.contains(path.native())) return true;
  }
  return false;
}

/// Turns what the call names into inputs.
class Search {
 public:
  explicit Search(const Task& task) : task_(task) {
    std::error_code unreachable;
    for (const Path& named : task.call.inputs) {
      if (fs::is_directory(named, unreachable) && task.classify(named, true) != Task::Find::kInput) {
        roots.push_back(named);
        enter(named);
      } else {
        add(named);
      }
    }
  }

  /// Leaves out what earlier runs wrote, or another shard is writing. A manifest names an output before it
  /// exists, so one that is read after the search knows all that were found.
  void drop_outputs(const std::optional<Path>& own_folder) {
    std::set<std::string> searched;
    for (const Path& root : roots) searched.insert(identity(root));
    if (own_folder) with_manifest_.insert(identity(*own_folder));
    std::set<std::string> spelled;
    for (std::size_t i = 0; i < inputs.size() && !with_manifest_.empty(); ++i)
      spelled.insert(as_stored(inputs[i]));
    std::set<std::string> outputs;
    for (const Path& folder : with_manifest_) {
      // To name outputs, or their folder, is to ask for them, unless this very call made them or they lie
      // beside their scans.
      const bool in_passing = lies_in(searched, folder.parent_path());
      const bool is_own = own_folder && folder == identity(*own_folder);
      const std::vector<Row> rows = read_manifests(folder);
      const auto originals =
          is_own || searched.contains(folder) ? inputs_besides(rows, folder) : std::set<std::string>();
      for (const Row& row : rows) {
        const bool is_this_calls = is_own && row.command == task_.command && spelled.contains(row.input);
        for (const std::string& name : row.outputs) {
          const Path output = plain(folder / name);
          const Path scan = output.parent_path() / plain(row.input).filename();
          if (in_passing || is_this_calls || originals.contains(as_stored(scan)))
            outputs.insert(as_stored(output));
        }
      }
    }
    if (outputs.empty()) return;
    const auto is_output = [&](const Path& path) { return lies_in(outputs, as_stored(identity(path))); };
    std::erase_if(inputs, is_output);
    std::erase_if(lookalikes, is_output);
  }

  std::vector<Path> inputs;
  std::vector<Path> roots;  ///< the folders that were named and searched
  std::vector<Path> lookalikes;

 private:
  /// The inputs that none of these rows, of a manifest in `folder`, names as an output.
  std::set<std::string> inputs_besides(const std::vector<Row>& rows, const Path& folder) const {
    std::set<std::string> found;
    for (const Path& input : inputs)
      found.insert(as_stored(identity(input.parent_path()) / input.filename()));
    for (const Row& row : rows) {
      for (const std::string& name : row.outputs) found.erase(as_stored(plain(folder / name)));
    }
    return found;
  }

  void add(const Path& input) {
    if (added_.insert(plain(input)).second) inputs.push_back(input);
  }

  void enter(const Path& folder) {
    const auto id = id_of(folder.c_str());
    if (std::ranges::count(above_, id) != 0) return;  // a link leads in a circle
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      if (!entry->path().filename().native().starts_with('.')) entries.push_back(*entry);
    }
    if (error) return add(folder);  // to fail in its turn
    std::ranges::sort(entries, [](const fs::directory_entry& a, const fs::directory_entry& b) {
      return strverscmp(a.path().c_str(), b.path().c_str()) < 0;
    });
    above_.push_back(id);
    for (const fs::directory_entry& entry : entries) visit(entry.path(), entry.is_directory(error));
    above_.pop_back();
  }

  void visit(const Path& path, bool is_folder) {
    if (is_manifest(path)) with_manifest_.insert(identity(path.parent_path()));
    const Task::Find find = task_.classify(path, is_folder);
    if (find == Task::Find::kInput) return add(path);
    if (find == Task::Find::kLookalike) return lookalikes.push_back(path);
    if (is_folder) enter(path);
  }

  const Task& task_;
  std::set<std::string> added_;
  std::vector<std::optional<FileId>> above_;
  std::set<Path> with_manifest_;
};

Path common_folder(const Path& a, const Path& b) {
  Path common;
  const auto end = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first;
  for (auto step = a.begin(); step != end; ++step) common /= *step;
  return common;
}

/// Inputs that are all named, and have different stems, keep just those. Otherwise the tree is mirrored from
/// the deepest folder that holds them all, and files of one folder that share a stem keep their extensions.
std::vector<std::string> name_inputs(const Search& search) {
  std::vector<Path> places;
  std::vector<Path> stems;
  std::set<std::string> distinct;
  for (const Path& input : search.inputs) {
    Path stem = places.emplace_back(plain(input));
    if (!is_folder(input)) stem.replace_extension();
    distinct.insert(stems.emplace_back(stem).filename());
  }
  const bool is_flat = search.roots.empty() && distinct.size() == stems.size();
  Path root = places.front().parent_path();
  for (const Path& place : places) root = common_folder(root, place.parent_path());
  for (const Path& folder : search.roots) root = common_folder(root, plain(folder));
  std::map<std::string, std::size_t> uses;
  for (const Path& stem : stems) ++uses[stem];

  std::vector<std::string> names;
  for (std::size_t i = 0; i < stems.size(); ++i) {
    const Path& name = uses[stems[i]] == 1 ? stems[i] : places[i];
    names.push_back(is_flat ? name.filename() : name.lexically_relative(root));
  }
  return names;
}

Job job_for(const Task& task, const Path& input, const std::string& name, bool lone) {
  Job job{input, name, {}, lone};
  for (const Path& output : task.call.outputs) {
    if (is_folder(output)) {
      for (const auto& format : formats_of(task)) job.outputs.push_back(output / with_format(name, format));
    } else {
      job.outputs.push_back(own_file(task, job, output, "-o"));
    }
  }
  task.plan(job);
  return job;
}

/// A folder that is one job's own may be replaced as a whole, so no file of the call may lie in one.
void refuse_files_in_own_folders(const std::vector<Path>& outputs, const std::vector<Path>& files) {
  std::set<std::string> folders;
  for (const Path& output : outputs) {
    if (!output.has_filename()) folders.insert(identity(output));
  }
  if (folders.empty()) return;
  for (const Path& file : files) {
    if (!lies_in(folders, identity(file).parent_path())) continue;
    throw std::invalid_argument(file.string() +
                                ": lies in a folder that one input's outputs would take over; choose "
                                "another place");
  }
}

void refuse_replacing_sources(const Task& task, const std::vector<Job>& jobs,
                              const std::vector<Path>& outputs) {
  ExistingOutputs existing;
  for (const Path& output : outputs) existing.add(output);
  for (const Job& job : jobs) {
    if (existing.empty() || !is_folder(job.input)) continue;
    for (const Path& source : task.sources(job)) existing.refuse_replacing(source.c_str());
  }
}

/// A table or array that a search passed over, such as a scan's true labels, is as safe as an input. A
/// photo's true mask fails only its own job.
void check_files(const Task& task, const std::vector<Job>& jobs, const std::vector<Path>& passed_over) {
  const BatchOptions& call = task.call;
  std::vector<Path> inputs = task.shared_inputs;
  std::ranges::copy_if(passed_over, std::back_inserter(inputs), io::has_scan_extension);
  std::vector<Path> outputs;
  for (const Job& job : jobs) {
    inputs.push_back(job.input);
    outputs.insert(outputs.end(), job.outputs.begin(), job.outputs.end());
  }
  if (call.config) inputs.push_back(*call.config);
  if (call.report) outputs.push_back(*call.report);
  refuse_collisions(inputs, outputs);
  refuse_replacing_sources(task, jobs, outputs);
  refuse_files_in_own_folders(outputs, inputs);
  refuse_files_in_own_folders(outputs, outputs);
  check_report_name(call.report);
}

/// By the order of the names, since the shells of two machines may sort a pattern's matches differently.
void keep_shard(const Shard& shard, std::vector<Job>& jobs) {
  if (shard.count == 0 || shard.index > shard.count)
    throw std::invalid_argument("a shard is I/N, with N at least 1 and I from 0 to N");
  std::map<std::string, std::size_t> ranks;
  for (const Job& job : jobs) ranks[job.name];
  std::size_t next = 0;
  for (auto& [name, rank] : ranks) rank = next++;
  std::erase_if(jobs,
                [&](const Job& job) { return ranks[job.name] % shard.count != shard.index % shard.count; });
}

}  // namespace

std::vector<std::string> formats_of(const Task& task) {
  return task.call.formats.empty() ? std::vector{task.default_format} : task.call.formats;
}

Path own_file(const Task& task, const Job& job, const Path& file, const char* option) {
  if (job.lone) return file;
  throw std::invalid_argument(file.string() + ": one file cannot hold several " + task.noun +
                              "s; give a folder, " + option + " DIR/");
}

Plan plan_jobs(const Task& task) {
  const BatchOptions& call = task.call;
  if (call.inputs.empty()) throw std::invalid_argument("there are no inputs; name files or folders");
  Plan plan;
  std::ranges::copy_if(call.outputs, std::back_inserter(plan.folders), is_folder);
  plan.folders.insert(plan.folders.end(), task.more_folders.begin(), task.more_folders.end());
  if (!call.formats.empty() && plan.folders.empty())
    throw std::invalid_argument("--format needs a folder, -o DIR/; a file's extension picks its format");

  Search search(task);
  const bool lone = call.inputs.size() == 1 && search.roots.empty() && !call.shard;
  if (!lone && !plan.folders.empty()) plan.manifest_folder = plan.folders.front();
  if (!lone) search.drop_outputs(plan.manifest_folder);
  if (search.inputs.empty()) {
    throw std::invalid_argument(call.inputs.front().string() + ": the folder holds no " + task.noun +
                                " that roomcut reads");
  }
  if (!search.lookalikes.empty()) {
    plan.notes.push_back(search.lookalikes.front().string() + ": passed over, since it seems to be no " +
                         task.noun + " (" + counted(search.lookalikes.size(), "such file") +
                         "); name a file to have it read");
  }

  const std::vector<std::string> names = name_inputs(search);
  for (std::size_t i = 0; i < names.size(); ++i)
    plan.jobs.push_back(job_for(task, search.inputs[i], names[i], lone));
  check_files(task, plan.jobs, search.lookalikes);
  if (call.shard) keep_shard(*call.shard, plan.jobs);
  return plan;
}

}  // namespace roomcut::batch
