#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "host/io/cloud_data.hpp"
#include "host/io/npy_writer.hpp"
#include "host/io/words.hpp"
#include "host/outputs/overlay.hpp"
#include "host/outputs/writers.hpp"
#include "roomcut/write_frame.hpp"

namespace roomcut {
namespace {

namespace fs = std::filesystem;

template <class Sample, class Values, class Convert>
void write_png(OutputFile& file, std::size_t width, const Values& values, const Convert& convert) {
  images::Image image;
  image.reshape(width, values.size() / width, 1,
                sizeof(Sample) == 1 ? io::Scalar::kUint8 : io::Scalar::kUint16);
  std::ranges::transform(values, image.as<Sample>().begin(), convert);
  file.write_at(0, images::encode_png(image));
}

void labels_npy(OutputFile& file, const RgbdResult& result) {
  ThreadPool alone(1);  // the stream is busy with the next frame
  io::write_npy_labels(file, {result.height, result.width}, result.part.data(), result.object.data(),
                       result.structure.data(), alone);
}

/// A long stream's ids outgrow 16 bits, and then start from 1 again.
template <Buffer<std::int32_t> RgbdResult::* kIds>
void ids_png(OutputFile& file, const RgbdResult& result) {
  write_png<std::uint16_t>(file, result.width, result.*kIds,
                           [](std::int32_t id) { return ((id - 1) % 0xFFFF) + 1; });
}

void structure_png(OutputFile& file, const RgbdResult& result) {
  write_png<std::uint8_t>(file, result.width, result.structure, std::identity());
}

void overlay_png(OutputFile& file, const RgbdResult& result) {
  file.write_at(0, images::encode_png(draw_overlay(result)));
}

void height_npy(OutputFile& file, const RgbdResult& result) {
  io::write_npy_array(file, {result.height, result.width}, "<f4", std::as_bytes(std::span(result.height_m)));
}

void height_png(OutputFile& file, const RgbdResult& result) {
  constexpr float kFloorLevel = 32'768;
  write_png<std::uint16_t>(file, result.width, result.height_m, [](float height_m) {
    return std::isnan(height_m) ? 0 : std::clamp(kFloorLevel + 0.5F + (1000 * height_m), 1.0F, 65'535.0F);
  });
}

void grid_npy(OutputFile& file, const RgbdResult& result) {
  const OccupancyGrid& grid = result.grid;
  io::write_npy_array(file, {grid.rows, grid.columns}, "|u1", std::as_bytes(std::span(grid.cells)));
}

/// In the greys of ROS's map_server.
void grid_png(OutputFile& file, const RgbdResult& result) {
  write_png<std::uint8_t>(file, result.grid.columns, result.grid.cells, [](Occupancy cell) {
    return cell == Occupancy::kFree ? 254 : cell == Occupancy::kOccupied ? 0 : 205;
  });
}

void features_npy(OutputFile& file, const RgbdResult& result) {
  io::write_npy_array(file, {result.height, result.width, result.features.size() / result.object.size()},
                      "<f4", std::as_bytes(std::span(result.features)));
}

struct Format {
  std::string_view ending;
  bool RgbdOptions::* need;
  void (*write)(OutputFile&, const RgbdResult&);  ///< null for a cloud
};

// The longer of two endings comes first.
constexpr std::array kFormats{
    Format{".overlay.png", &RgbdOptions::points, overlay_png},
    Format{".part.png", nullptr, ids_png<&RgbdResult::part>},
    Format{".structure.png", nullptr, structure_png},
    Format{".height.png", &RgbdOptions::height, height_png},
    Format{".height.npy", &RgbdOptions::height, height_npy},
    Format{".grid.png", &RgbdOptions::grid, grid_png},
    Format{".grid.npy", &RgbdOptions::grid, grid_npy},
    Format{".features.npy", &RgbdOptions::features, features_npy},
    Format{".png", nullptr, ids_png<&RgbdResult::object>},
    Format{".npy", nullptr, labels_npy},
    Format{".ply", &RgbdOptions::points, nullptr},
    Format{".pcd", &RgbdOptions::points, nullptr},
    Format{".las", &RgbdOptions::points, nullptr},
    Format{".laz", &RgbdOptions::points, nullptr},
    Format{".csv", &RgbdOptions::points, nullptr},
    Format{".html", &RgbdOptions::points, nullptr},
};

const Format& format_of(const fs::path& path) {
  // With the dot, "overlay.png" is an overlay too.
  const std::string name = "." + io::lower_case(path.filename().native());
  std::string known;
  for (const Format& format : kFormats) {
    if (name.ends_with(format.ending) && path.has_extension()) return format;
    known.append(" ").append(format.ending);
  }
  throw std::invalid_argument(path.string() + ": the name ends in no format for a frame; use one of" + known);
}

bool has(const RgbdResult& result, bool RgbdOptions::* need) {
  const std::size_t pixels = std::size_t{result.width} * result.height;
  if (pixels == 0 || result.object.size() != pixels || result.part.size() != pixels ||
      result.structure.size() != pixels) {
    return false;
  }
  if (need == &RgbdOptions::points) return result.xyz.size() == 3 * pixels;
  if (need == &RgbdOptions::height) return result.height_m.size() == pixels;
  if (need == &RgbdOptions::grid) return result.grid.columns != 0;
  return need == nullptr || !result.features.empty();
}

/// The camera's right, levelled, then forward and up.
Frame frame_of(const Xyz& up) {
  const std::size_t level = std::abs(up[0]) < 0.9 ? 0 : 1;
  Xyz right{};
  for (std::size_t i = 0; i < 3; ++i)
    right[i] = ((i == level ? 1 : 0) - (up[level] * up[i])) / std::sqrt(1 - (up[level] * up[level]));
  const Xyz forward{(up[1] * right[2]) - (up[2] * right[1]), (up[2] * right[0]) - (up[0] * right[2]),
                    (up[0] * right[1]) - (up[1] * right[0])};
  const auto nearest = std::ranges::max_element(up, {}, [](double x) { return std::abs(x); }) - up.begin();
  const Axis first = up[nearest] > 0 ? Axis::kX : Axis::kMinusX;
  return {Unit::kMetre,
          Source::kGiven,
          static_cast<Axis>(static_cast<int>(first) + nearest),
          Source::kMeasured,
          {right, forward, up}};
}

Cloud organised_cloud(const RgbdResult& result) {
  const auto data = std::make_shared<Cloud::Data>(Cloud(result.xyz, result.rgb).data());
  if (result.height > 1) data->contents.grid = {result.width, result.height};
  return Cloud(data);
}

Notes write_as(const Format& format, const fs::path& path, const RgbdResult& result, const Cloud* source) {
  if (!has(result, format.need))
    throw std::invalid_argument(path.string() +
                                ": the result lacks what this file holds; see request_output");
  if (format.write == nullptr) {
    return write_label_spans(path, source != nullptr ? *source : organised_cloud(result),
                             {result.part, result.object, result.structure, frame_of(result.up)}, 1);
  }
  OutputFile file(path);
  format.write(file, result);
  file.commit();
  return {};
}

}  // namespace

void request_output(const fs::path& path, RgbdOptions& options) {
  if (const auto need = format_of(path).need) options.*need = true;
}

Notes write_frame(const fs::path& path, const RgbdResult& result, const Cloud* source) {
  return write_as(format_of(path), path, result, source);
}

void write_features(const fs::path& path, const RgbdResult& result) {
  write_as(format_of("features.npy"), path, result, nullptr);
}

}  // namespace roomcut
