#include "tools/train/framing.hpp"

#include <optional>

namespace roomcut::train {
namespace {

namespace abi = net::abi;
using rooms::Random;

constexpr int kStepPx = 3;  // by which a window grows
constexpr int kTries = 12;
// The least sides of a window, as shares of the example's. Less would be enlarged to a blur.
constexpr float kLeastWidth = 0.2F, kLeastHeight = 0.14F;

/// Whether it lies in the example, mostly has this label, and nowhere the opposite.
bool is_of(const Example& example, const Window& strip, std::uint8_t label) {
  const auto width = static_cast<int>(example.size.width), height = static_cast<int>(example.size.height);
  if (strip.left < 0 || strip.top < 0 || strip.right > width || strip.bottom > height) return false;
  int lead = 0;
  for (int row = strip.top; row < strip.bottom; ++row) {
    for (int column = strip.left; column < strip.right; ++column) {
      const std::uint8_t found = example.labels[row * width + column];
      if (found != label && found != abi::kUnknown) return false;
      lead += found == label ? 1 : -1;
    }
  }
  return lead > 0;
}

/// Grows a window about a random pixel, a random side at a time, until none can move.
std::optional<Window> find_window(const Example& example, std::uint8_t label, Random& random) {
  const auto width = static_cast<int>(example.size.width), height = static_cast<int>(example.size.height);
  for (int i = 0; i < kTries; ++i) {
    const int column = random.integer(0, width - 1), row = random.integer(height / 3, height - 1);
    Window window{column, row, column + 1, row + 1};
    if (!is_of(example, window, label)) continue;
    for (unsigned open = 0b1111; open != 0;) {
      const int side = random.integer(0, 3);
      if ((open >> side & 1) == 0) continue;
      const auto [left, top, right, bottom] = window;
      const Window strip = std::array<Window, 4>{{{left - kStepPx, top, left, bottom},
                                                  {right, top, right + kStepPx, bottom},
                                                  {left, top - kStepPx, right, top},
                                                  {left, bottom, right, bottom + kStepPx}}}[side];
      if (is_of(example, strip, label)) {
        window = {std::min(left, strip.left), std::min(top, strip.top), std::max(right, strip.right),
                  std::max(bottom, strip.bottom)};
      } else {
        open &= ~(1U << side);
      }
    }
    if (window.width() >= kLeastWidth * width && window.height() >= kLeastHeight * height) return window;
  }
  return std::nullopt;
}

}  // namespace

View frame(const Example& example, Subject subject, Size canvas, Random& random) {
  const std::optional<Window> found =
      subject == Subject::kScene
          ? std::nullopt
          : find_window(example, subject == Subject::kOnlyFloor ? abi::kFloor : abi::kOther, random);
  View view{};
  view.close = found.has_value();
  view.window = found.value_or(
      Window{0, 0, static_cast<int>(example.size.width), static_cast<int>(example.size.height)});
  const float width = view.window.width(), height = view.window.height();
  const float shape = static_cast<float>(canvas.height) / static_cast<float>(canvas.width);
  const float pick = between(random, 0, 1), stretch = std::exp(within(random, 0.11));
  view.roll = within(random, random.chance(0.2) ? 0.3 : 0.08);
  view.lean_x = within(random, 0.2);
  view.lean_y = within(random, 0.3);

  // Both kinds of close view are at times blurred and at times mirrored, so that neither gives one away.
  float zoom = 0.88F + 0.35F * pick + 1.1F * std::pow(pick, 4.0F);
  if (view.close && subject == Subject::kOnlyFloor) {
    zoom = 0.5F + 0.7F * pick;
  } else if (view.close) {
    zoom = random.chance(0.12) ? 0.55F : 0.9F + 0.3F * pick + 2.5F * std::pow(pick, 5.0F);
  }
  view.scale_x = std::min(width, height / shape) / zoom * stretch;
  view.scale_y = view.scale_x / (stretch * stretch);
  if (view.close && subject == Subject::kOnlyFloor && random.chance(0.5)) {
    // From higher up, a floor is less foreshortened.
    view.scale_x *= between(random, 1, 1.8);
    view.lean_y = between(random, -0.1, 0.7);
  }
  const float spare_x = std::abs(width - view.scale_x) / 2, spare_y = (height - view.scale_y * shape) / 2;
  view.x = view.window.left + width / 2 + within(random, spare_x + (view.close ? 0 : 0.05 * width));
  // More often low than high, since that is where the floor and its edges are, and what looks like it.
  view.y = view.window.top + height / 2 +
           (view.close ? std::min(between(random, -1, 3), 1.0F) * spare_y
                       : between(random, -0.7, 1.1) * (std::abs(spare_y) + 0.02F * height));
  if (random.chance(0.5)) view.scale_x = -view.scale_x;
  return view;
}

}  // namespace roomcut::train
