// A step of training: the losses and the optimiser.
#pragma once

#include "host/net/torch/unet.hpp"

namespace roomcut::net {

/// bfloat16 halves the time on a CPU that has instructions for it, and is far slower on any other.
inline at::ScalarType training_type([[maybe_unused]] at::Device device) {
#ifdef __x86_64__
  if (device.is_cpu() && __builtin_cpu_supports("avx512bf16")) return at::kBFloat16;
#endif
  return at::kFloat;
}

class Learner {
 public:
  /// Draws what `weights` lacks from libtorch's generator.
  Learner(UNet& net, const Weights& weights, abi::Purpose purpose, at::Device device)
      : net_(net), device_(device), normalise_(device) {
    const bool only_encoder = weights.has("conv_stem.weight");
    if (!only_encoder && !weights.has("stem.weight"))
      throw std::runtime_error("it is neither a model nor that encoder");
    if (only_encoder) net.import_encoder(weights);
    net.to(device);
    hint_.to(device);
    auto convolutions = net.convolutions();
    convolutions.emplace_back("hint", &hint_);
    for (const auto& [name, conv] : convolutions) {
      const Role role = role_of(name, *conv);
      const bool given = conv == &hint_ ? purpose == abi::Purpose::kResume : !only_encoder;
      if (given) {
        weights.read(name + ".weight", conv->weight);
        weights.read(name + ".bias", conv->bias);
      } else if (role == Role::kNew) {
        conv->weight.detach().normal_(0, conv->spread());
      }
      conv->weight.requires_grad_(false);
      conv->bias.requires_grad_(false);
      if (role == Role::kFrozen) continue;
      const bool pretrained = role == Role::kPretrained;
      const double rate = pretrained ? kPretrainedRate : role == Role::kPast ? kPastRate : kNewRate;
      add(name + ".weight", conv->weight, role, rate, pretrained ? kLeastWeight : conv->spread());
      // A bias here would make a still clip differ from its photo.
      if (role != Role::kPast) add(name + ".bias", conv->bias, role, rate, pretrained ? 1 : 0.1);
    }
    if (purpose != abi::Purpose::kResume) return;
    for (const Slot& slot : slots_) {
      weights.read("mean." + slot.name, slot.mean);
      weights.read("square." + slot.name, slot.square);
    }
  }

  /// Returns the cross-entropy.
  float learn(const abi::Lesson& lesson) {
    const bool clips = lesson.frames > 1;
    const auto count = static_cast<std::int64_t>(lesson.count);
    const auto images = count * static_cast<std::int64_t>(lesson.frames);
    const std::int64_t height = lesson.size.height, width = lesson.size.width;
    for (const Slot& slot : slots_) slot.value.requires_grad_((slot.role == Role::kPast) == clips);

    net_.train(!clips);
    net_.forget();
    const Tensor input = normalise_(borrow(lesson.rgb, {images, height, width, 3}, at::kByte));
    const UNet::Output output = net_(input.to(training_type(device_)), clips ? count : 0);
    net_.eval();

    const Tensor labels = borrow(lesson.labels, {images, 1, height, width}, at::kByte).to(device_);
    const Tensor floor = (labels == abi::kFloor).to(at::kFloat);
    const Tensor known = (labels != abi::kUnknown).to(at::kFloat);
    const Tensor entropy = at::binary_cross_entropy_with_logits(output.logits, floor, known);
    const Tensor probability = output.logits.sigmoid() * known;
    const Tensor shared = (probability * floor).sum();
    // The smoothing keeps a batch with next to no floor from ruling the step.
    const double smoothing = 0.02 * static_cast<double>(floor.numel());
    const Tensor iou = (shared + smoothing) / (probability.sum() + floor.sum() - shared + smoothing);
    Tensor loss = entropy - iou * kIouWeight;
    loss = loss + (clips ? flicker(probability - floor, known, count) * kFlickerWeight
                         : presence(output.logits, floor, known) * kPresenceWeight);
    if (lesson.hints != nullptr) loss = loss + disagreement(output.features, lesson.hints) * kHintWeight;
    loss.backward();
    descend(lesson);
    return entropy.item<float>();
  }

  void save_state(Exports& exports) const {
    exports.add("hint.weight", hint_.weight, at::kFloat);
    exports.add("hint.bias", hint_.bias, at::kFloat);
    for (const Slot& slot : slots_) {
      exports.add("mean." + slot.name, slot.mean, at::kFloat);
      exports.add("square." + slot.name, slot.square, at::kFloat);
    }
  }

 private:
  // A step, as a share of the size of a filter's weights.
  static constexpr double kPretrainedRate = 2.5e-3, kNewRate = 1.2e-2, kPastRate = 1.5e-2;
  static constexpr double kLeastWeight = 1e-4;
  static constexpr double kIouWeight = 0.4, kHintWeight = 1, kFlickerWeight = 25, kPresenceWeight = 0.08;
  static constexpr double kMeanDecay = 0.9, kSquareDecay = 0.99, kEpsilon = 1e-10;  // Adam's
  static constexpr double kWeightDecay = 5e-3;  // of the decoder, as a share of the rate

  enum class Role : std::uint8_t { kFrozen, kPretrained, kNew, kPast };

  struct Slot {
    std::string name;
    Tensor value;
    Role role;
    double rate;
    double least_size;
    Tensor mean, square;  // of the gradient
  };

  /// The finest layers and the spatial filters know no more of ImageNet than of any room, and their
  /// gradients would take most of the time.
  static Role role_of(const std::string& name, const Conv& conv) {
    for (const char* const frozen : {"stem", "encoder0.", "encoder1.", "encoder2.", "encoder3.expand"}) {
      if (name.starts_with(frozen)) return Role::kFrozen;
    }
    if (conv.spec.depthwise) return Role::kFrozen;
    if (name.starts_with("encoder") || name == "top") return Role::kPretrained;
    return name.ends_with("past") ? Role::kPast : Role::kNew;
  }

  void add(const std::string& name, const Tensor& value, Role role, double rate, double least_size) {
    slots_.push_back({name, value, role, rate, least_size, at::zeros_like(value), at::zeros_like(value)});
  }

  /// How much the errors change from one frame to the next.
  static Tensor flicker(const Tensor& error, const Tensor& known, std::int64_t clips) {
    const Tensor change = error.slice(0, clips) - error.slice(0, 0, -clips);
    return (change.square() * known.slice(0, clips) * known.slice(0, 0, -clips)).mean();
  }

  /// The cross-entropy of each whole image's answer to whether it has a floor, which is that of its surest
  /// 256th: among the floor if there is one, and else among all that is known. Pruning asks the same.
  static Tensor presence(const Tensor& logits, const Tensor& floor, const Tensor& known) {
    constexpr std::int64_t kStepPx = 4, kPixelsPerSurest = 256;
    const auto sampled = [](const Tensor& map) {
      return map.slice(2, kStepPx / 2, {}, kStepPx).slice(3, kStepPx / 2, {}, kStepPx).flatten(1);
    };
    const Tensor has_floor = floor.flatten(1).amax(1, true);
    const Tensor asked = at::where(has_floor > 0, sampled(floor), sampled(known));
    const std::int64_t surest = asked.size(1) / kPixelsPerSurest;
    const Tensor answer =
        std::get<0>(sampled(logits).masked_fill(asked == 0, -100).topk(surest, 1)).mean(1, true);
    return at::binary_cross_entropy_with_logits(answer, has_floor,
                                                (asked.sum(1, true) >= surest).to(at::kFloat));
  }

  /// Falls as the decoder's features come to foretell the teacher's, which have the length 1 or 0.
  Tensor disagreement(const Tensor& features, const float* hints) const {
    const Tensor guess = hint_(features).to(at::kFloat).permute({0, 2, 3, 1});
    const Tensor wanted = borrow(hints, guess.sizes(), at::kFloat).to(device_);
    return -((guess * wanted).sum(-1) * (guess.square().sum(-1) + 1e-6).rsqrt()).mean();
  }

  /// Adam, with each filter's step in proportion to its weights. torch::optim has one rate for a tensor, and
  /// folding batch normalisation in leaves a tensor's filters a hundredfold apart in size.
  void descend(const abi::Lesson& lesson) {
    const at::NoGradGuard no_gradients;
    const auto step = static_cast<double>(lesson.step);
    const double unbias = std::sqrt(1 - std::pow(kSquareDecay, step)) / (1 - std::pow(kMeanDecay, step));
    for (Slot& slot : slots_) {
      Tensor gradient = std::move(slot.value.mutable_grad());
      if (!gradient.defined()) continue;
      const double rate = slot.rate * lesson.pace;
      slot.mean.lerp_(gradient, 1 - kMeanDecay);
      slot.square.lerp_(gradient.square_(), 1 - kSquareDecay);
      Tensor divisor = at::sqrt_out(gradient, slot.square).add_(kEpsilon);
      double size = slot.least_size;
      if (slot.role == Role::kPretrained && slot.value.dim() > 1) {
        const Tensor filters = slot.value.view({slot.value.size(0), -1});
        divisor.div_(filters.square().mean(1).sqrt_().clamp_min_(size).view({-1, 1, 1, 1}));
        size = 1;
      } else if (slot.role == Role::kNew) {
        slot.value.mul_(1 - rate * kWeightDecay);
      }
      slot.value.addcdiv_(slot.mean, divisor, -rate * unbias * size);
    }
  }

  UNet& net_;
  at::Device device_;
  Normaliser normalise_;
  Conv hint_{{UNet::kWidths[1], abi::kHintChannels}};
  std::vector<Slot> slots_;
};

}  // namespace roomcut::net
