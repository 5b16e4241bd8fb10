#include <algorithm>
#include <stdexcept>

#include "host/graph/formats.hpp"
#include "host/io/format_table.hpp"
#include "host/io/output_file.hpp"
#include "host/outputs/origin.hpp"
#include "host/view/page.hpp"
#include "roomcut/graph_files.hpp"

namespace roomcut {
namespace {

namespace fs = std::filesystem;

struct GraphFormat {
  std::string_view extension;
  std::string (*render)(const SceneGraph&, std::string_view scan);  ///< null for the page
};

constexpr std::array kGraphFormats{GraphFormat{".json", relations::to_json},
                                   GraphFormat{".ttl", relations::to_turtle},
                                   GraphFormat{".dot", relations::to_dot}, GraphFormat{".html", nullptr}};

GraphFormat graph_format_of(const fs::path& path) {
  return io::format_of<std::invalid_argument>(path, kGraphFormats, "writes a graph in");
}

}  // namespace

void check_graph_format(const fs::path& path) { graph_format_of(path); }

void write_graph(const fs::path& path, const Cloud& cloud, const Labels& labels, const SceneGraph& graph,
                 unsigned threads) {
  const GraphFormat format = graph_format_of(path);
  check_spares_input(path, cloud);
  const std::string name = scan_name(cloud);
  OutputFile file(path);
  if (format.render != nullptr) {
    file.write_at(0, format.render(graph, name));
  } else {
    std::optional<Labels> filled;
    if (labels.part.empty()) filled.emplace(labels).part = labels.object;
    file.write_at(0, render_page(cloud.view(), filled ? *filled : labels, graph.geometry,
                                 relations::valid_text(name), threads, relations::to_page_json(graph)));
  }
  file.commit();
}

}  // namespace roomcut
