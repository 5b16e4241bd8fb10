#include <turbojpeg.h>

#include <memory>

#include "host/images/decoders.hpp"
#include "host/io/failure.hpp"

namespace roomcut::images {
namespace {

/// As Adobe's programs set the custom, a sample is the light that its ink leaves.
void mix_inks(std::span<const unsigned char> inks, std::span<unsigned char> rgb) {
  for (std::size_t pixel = 0; pixel < inks.size() / 4; ++pixel) {
    for (std::size_t channel = 0; channel < 3; ++channel)
      rgb[(3 * pixel) + channel] = (inks[(4 * pixel) + channel] * inks[(4 * pixel) + 3] + 127) / 255;
  }
}

}  // namespace

void decode_jpeg(std::string_view file, Image& image, Effort effort) {
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  if (!decoder) throw std::bad_alloc();
  const auto check = [&](int status) {
    if (status == 0) return;
    io::refuse("the JPEG cannot be decoded: {}; copy or export it again", tjGetErrorStr2(decoder.get()));
  };
  const auto* const bytes = reinterpret_cast<const unsigned char*>(file.data());
  int width = 0;
  int height = 0;
  int sampling = 0;
  int space = 0;
  check(tjDecompressHeader3(decoder.get(), bytes, file.size(), &width, &height, &sampling, &space));
  // TurboJPEG takes a file that ends within its header for one of tables alone, and gives no size.
  if (width == 0) io::refuse("the JPEG ends before its picture starts; copy or export it again");
  const bool grey = space == TJCS_GRAY;
  image.reshape(width, height, grey ? 1 : 3, io::Scalar::kUint8);
  if (effort == Effort::kCheck && file.ends_with("\xFF\xD9")) return;
  const bool inked = space == TJCS_CMYK || space == TJCS_YCCK;
  Buffer<unsigned char> inks(inked ? 4 * image.pixels() : 0);
  const auto samples = image.as<unsigned char>();
  const int layout = inked ? TJPF_CMYK : grey ? TJPF_GRAY : TJPF_RGB;
  // After a mere warning the decoder would paint what is missing grey.
  check(tjDecompress2(decoder.get(), bytes, file.size(), inked ? inks.data() : samples.data(), width, 0,
                      height, layout, TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS));
  mix_inks(inks, samples);
}

}  // namespace roomcut::images
