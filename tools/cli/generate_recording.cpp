// A walk through a generated room, in the layout of TUM's RGB-D benchmark.
#include <fmt/format.h>

#include <cstring>
#include <stdexcept>

#include "host/batch/paths.hpp"
#include "host/cpu/thread_pool.hpp"
#include "host/images/image.hpp"
#include "host/io/npy_writer.hpp"
#include "host/io/output_folder.hpp"
#include "tools/cli/calls.hpp"
#include "tools/cli/messages.hpp"
#include "tools/rooms/render.hpp"

namespace roomcut::cli {
namespace {

constexpr double kFramesASecond = 30;
constexpr std::size_t kMostFrames = 100'000;
constexpr std::uint16_t kUnitsAMillimetre = 5;

void validate(const GenerateCall& call) {
  if (call.frames == 0 || call.frames > kMostFrames)
    throw std::invalid_argument("a recording has from 1 to 100,000 frames");
  if (!(call.camera_height_m >= 0.05 && call.camera_height_m <= 2.2))
    throw std::invalid_argument("the camera's height must be from 0.05 to 2.2 m");
  if (!call.truths.empty())
    throw std::invalid_argument("--truth is for a scan; a recording holds its own true labels");
  if (std::filesystem::exists(call.scan) && !std::filesystem::is_empty(call.scan))
    throw std::invalid_argument(call.scan.string() +
                                ": it is not empty; name a new folder for the recording");
}

template <class T>
std::string png_of(const std::vector<T>& samples, const Intrinsics& lens, io::Scalar type) {
  images::Image image;
  image.reshape(lens.width, lens.height, samples.size() / lens.width / lens.height, type);
  std::memcpy(image.samples.data(), samples.data(), image.samples.size());
  return images::encode_png(image);
}

std::string pose_line(double time_s, const rooms::Viewpoint& viewpoint) {
  const auto [x, y, z, w] = viewpoint.quaternion();
  return fmt::format("{:.6f} {:.6f} {:.6f} {:.6f} {:.8f} {:.8f} {:.8f} {:.8f}\n", time_s, viewpoint.eye.x,
                     viewpoint.eye.y, viewpoint.eye.z, x, y, z, w);
}

}  // namespace

ExitStatus generate_recording(const GenerateCall& call) {
  validate(call);
  const rooms::Scene scene = rooms::make_scene(call.spec.seed, call.spec.furnished);
  const auto time_of = [](std::size_t frame) { return static_cast<double>(frame) / kFramesASecond; };
  const auto viewpoint = [&](std::size_t frame) {
    return rooms::wander(scene, 1, call.camera_height_m, time_of(frame));
  };
  const auto name = [](std::string_view what, std::size_t frame) {
    return fmt::format("{}_{:06}", what, frame);
  };
  const Intrinsics lens = rooms::ShotSpec().lens;

  OutputFolder folder(call.scan);
  const auto add = [&](const std::string& file_name, std::string_view bytes) {
    folder.add(file_name, [&](OutputFile& file) { file.write_at(0, bytes); });
  };
  ThreadPool(call.spec.threads).run(call.frames, [&](std::size_t frame) {
    rooms::Shot shot = rooms::render(scene, viewpoint(frame),
                                     {.noisy = call.spec.noise_m != 0, .noise_seed = frame, .threads = 1});
    for (std::uint16_t& depth : shot.depth_mm) depth *= kUnitsAMillimetre;  // no room is 13 m across
    add(name("depth", frame) + ".png", png_of(shot.depth_mm, lens, io::Scalar::kUint16));
    add(name("rgb", frame) + ".png", png_of(shot.rgb, lens, io::Scalar::kUint8));
    folder.add(name("truth", frame) + ".npy", [&](OutputFile& file) {
      ThreadPool alone(1);
      io::write_npy_labels(file, {lens.height, lens.width}, shot.truth.part.data(), shot.truth.object.data(),
                           shot.truth.structure.data(), alone);
    });
  });

  for (const std::string list : {"depth", "rgb"}) {
    std::string text = "# timestamp filename\n";
    for (std::size_t i = 0; i < call.frames; ++i)
      text += fmt::format("{:.6f} {}.png\n", time_of(i), name(list, i));
    add(list + ".txt", text);
  }
  std::string poses = "# timestamp tx ty tz qx qy qz qw\n";
  for (std::size_t i = 0; i < call.frames; ++i) poses += pose_line(time_of(i), viewpoint(i));
  add("groundtruth.txt", poses);
  add("camera.json",
      fmt::format(
          "{{\"width\": {}, \"height\": {}, \"intrinsic_matrix\": [{}, 0, 0, 0, {}, 0, {}, {}, 1]}}\n",
          lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy));
  folder.commit();
  if (!call.quiet)
    fmt::print("{}: {} from {:g} m above the floor\n", call.scan.string(), counted(call.frames, "frame"),
               call.camera_height_m);
  return kSuccess;
}

}  // namespace roomcut::cli
