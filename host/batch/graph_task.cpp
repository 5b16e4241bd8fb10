// The task of `roomcut graph`.
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "host/batch/scan_task.hpp"
#include "roomcut/graph_files.hpp"

namespace roomcut {
namespace batch {
namespace {

/// What a report counts, for labels that were not made here.
void count_nodes(const SceneGraph& graph, Report& report) {
  const auto count = [&](NodeKind kind) { return std::ranges::count(graph.nodes, kind, &Node::kind); };
  report.parts = count(NodeKind::kPart);
  report.objects = graph.nodes.size() - report.parts;
  report.floors = count(NodeKind::kFloor);
  report.ceilings = count(NodeKind::kCeiling);
  report.walls = count(NodeKind::kWall);
  for (const MeasuredObject& object : graph.geometry.objects) report.labelled_points += object.points;
  report.valid_points = report.labelled_points;
}

/// What `segment` would have noticed or used, had it run.
void warn_of_stored_labels(const Path& scan, const Report& report, Notes& notes) {
  // No scan of a room is this sparse.
  constexpr double kWidestSpacingM = 0.25;
  if (report.frame.unit_source == Source::kAssumed && report.spacing_m > kWidestSpacingM) {
    notes.push_back(
        fmt::format("{}: metres are only assumed, and put its points {:.3g} m apart; "
                    "if that is wrong, so are the relations: give --unit",
                    scan.string(), report.spacing_m));
  }
  if (report.settings.method != SegmentOptions{}.method) {
    notes.push_back(scan.string() +
                    ": --method has no effect on stored labels; --relabel segments the scan anew");
  }
}

class GraphTask : public ScanTask {
 public:
  GraphTask(BatchOptions given, const GraphTaskOptions& own)
      : ScanTask(std::move(given), own.segment), labels_(own.labels), relabel_(own.relabel) {
    command = "graph";
    default_format = "json";
    if (relabel_) settings += " relabel";
    if (labels_) shared_inputs.push_back(*labels_);
  }

  void plan(Job& job) const override {
    if (labels_ && (relabel_ || !job.lone))
      throw std::invalid_argument("--labels goes with one scan, and not with --relabel");
    std::ranges::for_each(job.outputs, check_graph_format);
  }

  void run(Worker& worker, const Job& job, Outcome& outcome) const override {
    ScanRun scan(*this, worker, job);
    Report& report = scan.report;
    const Cloud cloud = scan.read();
    std::optional<Labels> labels = stored_labels(job.input, cloud, worker.threads());
    const bool stored = labels.has_value();
    if (stored) {
      scan.timed("frame", 0, [&] {
        io::in_place(job.input.native(), [&] { find_frame(worker.engine(), cloud, *labels, report); });
      });
      warn_of_stored_labels(job.input, report, outcome.notes);
    } else {
      labels = scan.segment(cloud);
    }
    SceneGraph graph;
    scan.timed("relate", 1,
               [&] { graph = relate(worker.engine(), labels_.value_or(job.input), cloud, *labels); });
    scan.timed("write", 1, [&] {
      for (const Path& output : job.outputs) write_graph(output, cloud, *labels, graph, worker.threads());
    });
    if (stored) count_nodes(graph, report);
    scan.geometry = std::move(graph.geometry);
    outcome.summary = counted(report.objects, "object") + ", " + counted(report.parts, "part") + " and " +
                      counted(graph.edges.size(), "relation") +
                      (stored && !labels_ ? " from its own labels (--relabel ignores them)" : "");
    scan.conclude(outcome);
    outcome.counts.emplace_back("relations", graph.edges.size());
  }

 private:
  std::optional<Labels> stored_labels(const Path& scan, const Cloud& cloud, unsigned threads) const {
    if (labels_) return read_labels(*labels_, threads);
    if (relabel_) return std::nullopt;
    return io::in_place(scan.native(), [&] { return labels_of(cloud, threads); });
  }

  void find_frame(Engine& engine, const Cloud& cloud, Labels& labels, Report& report) const {
    const Inspection inspection = engine.inspect(cloud.view(), options);
    report.frame = labels.frame = inspection.frame;
    report.spacing_m = inspection.spacing_m;
    report.settings = options;
    report.points = cloud.size();
  }

  /// Labels that the engine refuses are a failed input here, not a wrong call.
  SceneGraph relate(Engine& engine, const Path& source, const Cloud& cloud, const Labels& labels) const {
    try {
      return io::in_place(source.native(),
                          [&] { return engine.relate(cloud.view(), labels, options.rules); });
    } catch (const std::invalid_argument& error) {
      throw Error(source.string() + ": " + error.what());
    }
  }

  std::optional<Path> labels_;
  bool relabel_;
};

}  // namespace
}  // namespace batch

std::shared_ptr<const Task> graph_task(BatchOptions call, const GraphTaskOptions& options) {
  return std::make_shared<batch::GraphTask>(std::move(call), options);
}

}  // namespace roomcut
