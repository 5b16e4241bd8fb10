#include "tools/train/lessons.hpp"

#include <algorithm>

#include "tools/rooms/random.hpp"
#include "tools/train/augment.hpp"
#include "tools/train/decoys.hpp"

namespace roomcut::train {
namespace {

namespace abi = net::abi;
using rooms::random_bits;

constexpr Size kRenderedSize{352, 264};
constexpr std::size_t kRenderedOneIn = 4;

// The shares of the other images; decoys count among those with no floor. Most photos have too little floor
// for a view of only that, and show the scene.
constexpr double kDecoyShare = 0.04, kNoFloorShare = 0.24, kOnlyFloorShare = 0.2;

Subject choose_subject(double pick) {
  return pick < kNoFloorShare                     ? Subject::kNoFloor
         : pick < kNoFloorShare + kOnlyFloorShare ? Subject::kOnlyFloor
                                                  : Subject::kScene;
}

enum Stream : std::uint64_t { kRenderStream, kLessonStream };

}  // namespace

Lessons::Lessons(std::span<const Example> photos, Size size, const TrainOptions& options, ThreadPool& pool)
    : photos_(photos), size_(size), options_(options), pool_(pool), views_(options.rendered) {}

const Example& Lessons::draw(bool rendered, std::uint64_t bits) {
  if (!rendered || views_.empty()) return photos_[bits % photos_.size()];
  const std::size_t i = bits % views_.size();
  std::call_once(views_[i].rendered, [&] {
    views_[i].example =
        render_example(random_bits(random_bits(options_.seed, kRenderStream), i), kRenderedSize);
  });
  return views_[i].example;
}

abi::Lesson Lessons::make(std::uint32_t done, std::uint32_t done_alike, std::size_t frames) {
  const std::size_t count = std::max<std::size_t>(options_.batch / frames, 1), pixels = size_.pixels();
  const std::size_t hint_floats = pixels / (abi::kHintStepPx * abi::kHintStepPx) * abi::kHintChannels;
  const bool hinted = frames == 1 && !options_.teacher.empty();
  rgb_.resize(frames * count * pixels * 3);
  labels_.resize(frames * count * pixels);
  hints_.resize(count * hint_floats);
  pool_.run(count, [&](std::size_t i) {
    const std::uint64_t serial = std::uint64_t{done} * options_.batch + i;
    const std::uint64_t key = random_bits(random_bits(options_.seed, kLessonStream), serial);
    const bool rendered = (done_alike * count + i) % kRenderedOneIn == kRenderedOneIn - 1;
    const double pick = rooms::to_uniform(random_bits(key, 3));
    const Subject subject = rendered ? Subject::kScene : choose_subject(pick);
    std::optional<Example> decoy;
    if (!rendered && pick < kDecoyShare) decoy = draw_decoy(key, size_);
    const Example& example = decoy ? *decoy : draw(rendered, random_bits(key, 0));
    const Example& other = draw(rendered, random_bits(key, 1));
    std::vector<Canvas> canvases;
    for (std::size_t image = i; image < frames * count; image += count)
      canvases.push_back({size_, &rgb_[image * pixels * 3], &labels_[image * pixels],
                          hinted ? &hints_[i * hint_floats] : nullptr});
    if (frames == 1) return paint_photo(example, other, subject, random_bits(key, 2), canvases.front());
    paint_clip(example, other, subject, random_bits(key, 2), canvases);
  });
  return {size_, count,         frames, rgb_.data(), labels_.data(), hinted ? hints_.data() : nullptr,
          1,     done_alike + 1};
}

}  // namespace roomcut::train
