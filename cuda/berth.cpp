#include "cuda/berth.hpp"

#include <cstdint>
#include <cstring>

#include "cuda/gpus.hpp"

namespace roomcut::on_cuda {
namespace {

thread_local GpuBerth* entered_berth = nullptr;

}  // namespace

std::unique_ptr<Berth> make_berth(unsigned which) {
  return std::make_unique<GpuBerth>(static_cast<int>(which));
}

GpuBerth::GpuBerth(int ordinal) : ordinal_(ordinal) {
  const CurrentGpu gpu(ordinal_);
  parts_ = std::make_unique<Parts>(ordinal_);
}

GpuBerth::~GpuBerth() {
  const CurrentGpu gpu(ordinal_, std::nothrow);
  parts_->mirror.reset();
  ignore(cudaStreamSynchronize(parts_->stream.get()));
  parts_.reset();
}

std::byte* GpuBerth::reserve(std::size_t image_bytes, std::size_t output_bytes) {
  const CurrentGpu gpu(ordinal_);
  parts_->stream.wait();  // finds work only if the last frame was given up
  if (image_bytes + output_bytes > room_ || image_bytes > mirror_room_) {
    room_ = 0;
    parts_->mirror.reset();
    parts_->pinned.reset();
    parts_->pinned = make_pinned(image_bytes + output_bytes);
    parts_->mirror = parts_->stream.allocate(image_bytes);
    room_ = image_bytes + output_bytes;
    mirror_room_ = image_bytes;
  }
  image_bytes_ = image_bytes;
  return parts_->pinned.get();
}

void GpuBerth::send() {
  const CurrentGpu gpu(ordinal_);
  parts_->stream.copy(parts_->mirror.get(), parts_->pinned.get(), image_bytes_, cudaMemcpyHostToDevice);
  parts_->stream.record(parts_->arrived);
}

void GpuBerth::enter(const Outputs& outputs) {
  outputs_ = outputs;
  under_way_ = {};
  entered_berth = this;
}

void GpuBerth::leave() noexcept { entered_berth = nullptr; }

GpuBerth* GpuBerth::entered() { return entered_berth; }

bool GpuBerth::copy_in(const Stream& kernels, void* device, const void* host, std::size_t bytes) {
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(host) - reinterpret_cast<std::uintptr_t>(parts_->pinned.get());
  if (offset >= image_bytes_ || bytes > image_bytes_ - offset) return false;
  kernels.follow(parts_->arrived);
  kernels.copy(device, parts_->mirror.get() + offset, bytes, cudaMemcpyDeviceToDevice);
  return true;
}

bool GpuBerth::copy_out(const Stream& kernels, void* host, const void* device, std::size_t bytes) {
  std::size_t offset = image_bytes_;
  for (std::size_t i = 0; i < outputs_.size(); offset += outputs_[i++].size()) {
    if (host != outputs_[i].data() || bytes != outputs_[i].size() || offset + bytes > room_) continue;
    kernels.copy(parts_->pinned.get() + offset, device, bytes, cudaMemcpyDeviceToHost);
    under_way_[i] = true;
    return true;
  }
  return false;
}

void GpuBerth::deliver() {
  std::size_t offset = image_bytes_;
  for (std::size_t i = 0; i < outputs_.size(); offset += outputs_[i++].size()) {
    if (under_way_[i]) std::memcpy(outputs_[i].data(), parts_->pinned.get() + offset, outputs_[i].size());
  }
}

}  // namespace roomcut::on_cuda
