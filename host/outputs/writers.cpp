// The public API for writing. It lies above host/io/ because a drawing may need an engine.
#include "host/outputs/writers.hpp"

#include <mutex>
#include <set>
#include <stdexcept>

#include "host/io/failure.hpp"
#include "host/io/format_table.hpp"
#include "host/io/labelled.hpp"
#include "host/io/object_splitter.hpp"
#include "host/io/output_folder.hpp"
#include "host/outputs/origin.hpp"
#include "host/view/one_storey.hpp"
#include "host/view/page.hpp"
#include "host/view/picture.hpp"
#include "host/view/plan_drawing.hpp"
#include "roomcut/engine.hpp"

namespace roomcut {
namespace {

namespace fs = std::filesystem;

struct Result {
  const Cloud& cloud;
  const Labels& labels;
  const Geometry* given;  ///< may be null
  unsigned threads;

  Geometry measure() const { return Engine({"cpu", threads, {}}).measure(cloud.view(), labels); }

  /// Returns `draw(geometry)`.
  template <class Draw>
  std::string with_geometry(const Draw& draw) const {
    return given != nullptr ? draw(*given) : draw(measure());
  }
};

std::string png(const Result& result) {
  const auto draw = [&](const Geometry& geometry) {
    return render_png(result.cloud.view(), result.labels, geometry, result.threads);
  };
  if (result.given == nullptr && surely_has_one_storey(result.cloud.view(), result.labels)) return draw({});
  return result.with_geometry(draw);
}

std::string page(const Result& result) {
  return result.with_geometry([&](const Geometry& geometry) {
    return render_page(result.cloud.view(), result.labels, geometry, scan_name(result.cloud), result.threads);
  });
}

template <std::string (*kDraw)(const Geometry&)>
std::string plan(const Result& result) {
  return result.with_geometry(kDraw);
}

/// Has either `write` or `render`.
struct Writer {
  std::string_view extension;
  OutputKind kind;
  Notes (*write)(OutputFile&, const io::Labelled&, ThreadPool&) = nullptr;
  std::string (*render)(const Result&) = nullptr;
};

constexpr std::array kWriters{
    Writer{".ply", OutputKind::kCloud, io::write_ply},
    Writer{".pcd", OutputKind::kCloud, io::write_pcd},
    Writer{".las", OutputKind::kCloud, io::write_las},
    Writer{".laz", OutputKind::kCloud, io::write_laz},
    Writer{".csv", OutputKind::kCloud, io::write_csv},
    Writer{".npy", OutputKind::kLabels, io::write_npy},
    Writer{".png", OutputKind::kDrawing, nullptr, png},
    Writer{".html", OutputKind::kDrawing, nullptr, page},
    Writer{".dxf", OutputKind::kDrawing, nullptr, plan<draw_dxf>},
    Writer{".svg", OutputKind::kDrawing, nullptr, plan<draw_svg>},
};

Writer writer_of(const fs::path& path) {
  return io::format_of<std::invalid_argument>(path, kWriters, "writes");
}

io::Labelled checked_scan(const fs::path& output, const Cloud& cloud, const io::LabelSpans& labels) {
  for (const std::size_t size : {labels.part.size(), labels.object.size(), labels.structure.size()}) {
    if (size == cloud.size()) continue;
    throw std::invalid_argument(fmt::format("{}: there are {} labels for {} points; pass this cloud's own",
                                            output.string(), io::grouped(size), io::grouped(cloud.size())));
  }
  check_spares_input(output, cloud);
  return {cloud.data().contents, labels, cloud.view().rgb, cloud.view().rgb_stride};
}

Notes about(const fs::path& output, Notes notes) {
  for (std::string& note : notes) note.insert(0, output.string() + ": ");
  return notes;
}

/// `render(writer)` gives a drawing's bytes.
template <class Render>
Notes write(const fs::path& path, const Cloud& cloud, const io::LabelSpans& labels, unsigned threads,
            const Render& render) {
  const Writer writer = writer_of(path);
  const io::Labelled scan = checked_scan(path, cloud, labels);
  OutputFile file(path);
  Notes notes;
  if (writer.write != nullptr) {
    ThreadPool pool(threads);
    notes = writer.write(file, scan, pool);
  } else {
    file.write_at(0, render(writer));
  }
  file.commit();
  return about(path, notes);
}

constexpr std::array<std::string_view, 4> kKindNames{"object", "floor", "ceiling", "wall"};
constexpr std::size_t kIdDigits = 4;

std::string object_name(const Labels& own) {
  const std::size_t kind = own.structure[0] < kKindNames.size() ? own.structure[0] : 0;
  return fmt::format("{}_{:0{}}", kKindNames[kind], own.object[0], kIdDigits);
}

bool is_object_file(const fs::directory_entry& entry) {
  const std::string stem = entry.path().stem().string();
  const std::size_t cut = stem.find('_');
  const auto is_format = [&](const Writer& one) {
    return one.kind == OutputKind::kCloud && entry.path().extension() == one.extension;
  };
  return entry.is_regular_file() && std::ranges::any_of(kWriters, is_format) && cut != std::string::npos &&
         std::ranges::count(kKindNames, stem.substr(0, cut)) != 0 && stem.size() > cut + kIdDigits &&
         io::parse_count(stem.substr(cut + 1));
}

}  // namespace

OutputKind check_output_format(const fs::path& path) { return writer_of(path).kind; }

Notes write_labels(const fs::path& path, const Cloud& cloud, const Labels& labels, unsigned threads,
                   const Geometry* geometry) {
  return write(path, cloud, io::LabelSpans::of(labels), threads,
               [&](const Writer& writer) { return writer.render({cloud, labels, geometry, threads}); });
}

Notes write_label_spans(const fs::path& path, const Cloud& cloud, const io::LabelSpans& labels,
                        unsigned threads) {
  return write(path, cloud, labels, threads,
               [&](const Writer& writer) { return writer.render({cloud, labels.copy(), nullptr, threads}); });
}

void check_object_folder(const fs::path& folder) {
  std::error_code unreachable;  // writing will say why
  if (fs::exists(folder, unreachable) && !fs::is_directory(folder, unreachable)) {
    throw std::invalid_argument(
        folder.string() +
        ": the objects need a folder, and this is a file; move it, or choose another place");
  }
  for (const auto& entry : fs::directory_iterator(folder, unreachable)) {
    if (is_object_file(entry)) continue;
    throw std::invalid_argument(fmt::format(
        "{}: the objects would replace this folder, which also holds {}; move that, or choose another place",
        folder.string(), io::excerpt(entry.path().filename().native())));
  }
}

Notes write_objects(const fs::path& folder, const Cloud& cloud, const Labels& labels,
                    const std::vector<std::string>& formats, unsigned threads) {
  return write_object_spans(folder, cloud, io::LabelSpans::of(labels), formats, threads);
}

Notes write_object_spans(const fs::path& folder, const Cloud& cloud, const io::LabelSpans& labels,
                         const std::vector<std::string>& formats, unsigned threads) {
  std::vector<Writer> writers;
  for (const std::string& format : formats) {
    if (writers.emplace_back(writer_of(fs::path("object").replace_extension(format))).kind ==
        OutputKind::kCloud)
      continue;
    throw std::invalid_argument(
        fmt::format("{}: {} is no format for an object's points", folder.string(), format));
  }
  const io::Labelled scan = checked_scan(folder, cloud, labels);
  check_object_folder(folder);
  OutputFolder output(folder);
  ThreadPool pool(threads);
  const io::ObjectSplitter objects(scan, pool);

  std::mutex mutex;
  std::set<std::string> distinct;
  pool.run(objects.size(), [&](std::size_t i) {
    const auto piece = objects.piece(i);
    ThreadPool alone(1);
    for (const Writer& writer : writers) {
      output.add(object_name(piece.labels).append(writer.extension), [&](OutputFile& file) {
        const Notes own = writer.write(file, piece.labelled(), alone);
        const std::scoped_lock lock(mutex);
        distinct.insert(own.begin(), own.end());
      });
    }
  });
  output.commit();

  Notes notes(distinct.begin(), distinct.end());
  io::note_left_out(scan.contents, "one object's file",
                    {.lists = true, .words = true, .stations = true, .coordinate_system = true}, notes);
  return about(folder, notes);
}

}  // namespace roomcut
