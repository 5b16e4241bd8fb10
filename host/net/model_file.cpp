#include "host/net/model_file.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>

#include "host/io/failure.hpp"
#include "host/io/output_file.hpp"

namespace roomcut::net {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormat = "roomcut-floor";
constexpr std::string_view kFormatVersion = "1";
constexpr std::uint32_t kMaxSidePx = 2048;
constexpr double kMaxElongation = 4;  // a panorama is squeezed to this

}  // namespace

WeightsFile::WeightsFile(fs::path path, std::string way_out)
    : path_(std::move(path)), way_out_(std::move(way_out)) {
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(path_, failure);
  if (failure) refuse(failure.message());
  if (size == 0) refuse("it is empty");
  if (size > kMaxWeightsBytes) refuse("it is larger than 2 GB");
  // Not an InputFile, which would take some lengths of a header for byte-order marks.
  std::string bytes(size, '\0');
  if (!std::ifstream(path_, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)))
    refuse("it cannot be read");
  try {
    content_.emplace(bytes);
  } catch (const Error& error) {
    refuse(error.what());
  }
}

std::string WeightsFile::value(std::string_view key) const {
  const auto place = content_->metadata().find(key);
  return place == content_->metadata().end() ? "" : place->second;
}

bool WeightsFile::is_model() const { return value("format") == kFormat; }

Size WeightsFile::model_size() const {
  if (!is_model()) refuse("it is not a floor model of roomcut's");
  if (value("version") != kFormatVersion)
    refuse(fmt::format("it has the format version {}, and this roomcut reads {}",
                       io::excerpt(value("version")), kFormatVersion));
  const auto side = [&](const char* key) {
    const std::string text = value(key);
    std::uint32_t pixels = 0;
    std::from_chars(text.data(), text.data() + text.size(), pixels);
    if (pixels == 0 || pixels > kMaxSidePx || pixels % abi::kSideStepPx != 0)
      refuse(fmt::format("its input {} is {}", key, io::excerpt(text)));
    return pixels;
  };
  return {side("width"), side("height")};
}

void WeightsFile::refuse(std::string_view cause) const {
  io::refuse("{}: {}; {}", path_.string(), cause, way_out_);
}

void write_model(const fs::path& path, abi::Tensors tensors, Size size, Metadata notes) {
  notes["format"] = kFormat;
  notes["version"] = kFormatVersion;
  notes["width"] = std::to_string(size.width);
  notes["height"] = std::to_string(size.height);
  const std::string bytes = encode_safetensors(tensors, std::move(notes));
  OutputFile file(path, bytes.size());
  file.write_at(0, bytes);
  file.sync();  // it takes the place of the only other copy of the training
  file.commit();
}

Size fit_grid(Size picture, Size like) {
  const double shape =
      std::clamp(std::max(picture.width, 1U) / static_cast<double>(std::max(picture.height, 1U)),
                 1 / kMaxElongation, kMaxElongation);
  const auto side = [&](double stretch) {
    const double cells = std::sqrt(static_cast<double>(like.pixels()) * stretch);
    return std::max(static_cast<std::uint32_t>(std::lround(cells)), 2U);
  };
  return {side(shape), side(1 / shape)};
}

Size fit_input(Size picture, Size model) {
  const Size steps = fit_grid(picture, {model.width / abi::kSideStepPx, model.height / abi::kSideStepPx});
  return {steps.width * abi::kSideStepPx, steps.height * abi::kSideStepPx};
}

}  // namespace roomcut::net
