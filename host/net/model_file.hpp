// Files of weights: roomcut's own models and checkpoints, and the pretrained networks that training starts
// from.
#pragma once

#include <filesystem>
#include <optional>

#include "host/net/safetensors.hpp"

namespace roomcut::net {

constexpr const char* kModelName = "floor.safetensors";
constexpr std::uintmax_t kMaxWeightsBytes = 2'000'000'000;  ///< DINOv2-large has 1.2 GB

class WeightsFile {
 public:
  /// Throws Error, naming the file, the cause and `way_out`.
  WeightsFile(std::filesystem::path path, std::string way_out);

  abi::Tensors tensors() const { return content_->tensors(); }
  /// Empty if there is no such key.
  std::string value(std::string_view key) const;

  /// Whether it says that roomcut wrote it.
  bool is_model() const;
  /// The size that a model was trained at. Throws unless it is one, in a version that this build reads.
  Size model_size() const;

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::filesystem::path path_;
  std::string way_out_;
  std::optional<Safetensors> content_;
};

/// Writes a model whole or not at all, with `notes` in its metadata.
void write_model(const std::filesystem::path& path, abi::Tensors tensors, Size size, Metadata notes);

/// A grid of nearly the picture's shape, with about as many cells as `like`.
Size fit_grid(Size picture, Size like);

/// Nearly the picture's shape, with about the model's area and sides that the encoder can halve.
Size fit_input(Size picture, Size model);

}  // namespace roomcut::net
