// The floor network, without libtorch in sight: that lives in a plug-in, which the first Network loads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>

namespace roomcut::net {

struct NetworkOptions {
  std::filesystem::path model;  ///< a model's folder or its .safetensors file; empty for the shipped one
  int gpu = -1;                 ///< a CUDA device's number, or -1 for the CPU
  unsigned threads = 0;         ///< 0 takes every core
};

struct Size {
  std::uint32_t width = 0;
  std::uint32_t height = 0;

  std::size_t pixels() const { return std::size_t{width} * height; }
  bool operator==(const Size&) const = default;
};

/// Images of one size, packed one after another, and the place for what the network makes of them.
struct Batch {
  Size size;  ///< from `Network::input_size`
  std::size_t count = 1;
  const std::uint8_t* rgb = nullptr;  ///< count x height x width x 3
  float* probability = nullptr;       ///< count x height x width: that the pixel shows floor
  /// Both are memory of the network's GPU. The work is then queued on `stream`, and nothing waits for it.
  /// With host memory the call returns when `probability` is filled, wherever the network runs.
  bool on_gpu = false;
  void* stream = nullptr;  ///< a cudaStream_t
};

/// One thread may use it at a time. Every failure throws Error, naming the cause and the way out.
class Network {
 public:
  explicit Network(const NetworkOptions& options = {});
  Network(Network&&) noexcept;
  Network& operator=(Network&&) noexcept;
  ~Network();

  /// False if no GPU was asked for, or if libtorch has no CUDA. Batches must then be in host memory.
  bool on_gpu() const;

  /// What to resize a picture to, whole and by averaging: nearly its shape, at the area that the model knows.
  Size input_size(Size picture) const;

  /// Each image is a photo of its own. The clip's past is neither used nor changed.
  void run_photos(const Batch& batch);
  /// The images are the next frames of the clip. How a clip is cut into batches does not matter.
  /// A clip's first frame gives what it would as a photo, and a change of size starts a new clip.
  void run_frames(const Batch& batch);
  /// The next frame starts a new clip.
  void reset();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace roomcut::net
