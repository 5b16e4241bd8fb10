#include "tools/train/training.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "host/batch/clock.hpp"
#include "host/cpu/thread_pool.hpp"
#include "host/io/crc32c.hpp"
#include "host/io/failure.hpp"
#include "host/io/output_file.hpp"
#include "host/net/bundle.hpp"
#include "host/net/session.hpp"
#include "tools/rooms/random.hpp"
#include "tools/train/hub.hpp"
#include "tools/train/lessons.hpp"

namespace roomcut::train {
namespace {

namespace fs = std::filesystem;
namespace abi = net::abi;
using batch::Clock;
using rooms::random_bits;

constexpr Size kNewModelSize{288, 224};
constexpr Size kTeacherSize{28, 21};            // in its patches
constexpr std::size_t kKeptPixels = 400 * 300;  // of a photo: enough to zoom into
constexpr std::size_t kTeacherRound = 128;      // photos; the first round's settle what a hint is
constexpr std::size_t kClipFrames = 6;
constexpr std::uint32_t kPhotoStepsPerClipStep = 12;
constexpr std::size_t kHeldRun = 5;   // photos with neighbouring names are often of one place
constexpr double kWarmUp = 0.04;      // the share of the steps over which the rate rises
constexpr double kTuningPace = 0.25;  // for a model that is trained already
constexpr std::uint32_t kValidations = 10;
constexpr std::string_view kFromModel = "from the model ";  // how such a recipe starts
constexpr const char* kCheckpointName = "checkpoint.safetensors";

class Training {
 public:
  Training(const TrainOptions& options, const Listener& listener)
      : options_(options),
        listener_(listener),
        pool_(options.threads),
        checkpoint_(options.output / kCheckpointName) {}

  Outcome run() {
    Outcome outcome;
    outcome.model = options_.output / net::kModelName;
    if (fs::exists(outcome.model))
      io::refuse("{}: a trained model is there already; name another folder, or delete it",
                 outcome.model.string());
    read_photos();
    open();
    const bool needs_teacher = !options_.teacher.empty() && step_ < options_.steps;
    const fs::path teacher = needs_teacher ? fetch_if_named(options_.teacher, listener_) : "";
    if (options_.needs_gpu && !session_->on_gpu())
      io::refuse("cannot train on a GPU: libtorch finds none; install its CUDA build, or use `--device cpu`");
    std::error_code failure;
    fs::create_directories(options_.output, failure);
    if (failure)
      io::refuse("{}: {}; name a folder that can be written", options_.output.string(), failure.message());
    {
      const OutputFile can_be_written(outcome.model);
    }
    if (step_ == 0 && tuning_) outcome.iou_before = validate();
    if (needs_teacher) take_hints(teacher);
    lessons_.emplace(photos_, size_, options_, pool_);
    learn();
    outcome.iou_after = validate();
    net::write_model(outcome.model, session_->save(false), size_, {{"recipe", recipe_}});
    fs::remove(checkpoint_);
    outcome.trained_on = photos_.size();
    outcome.held_out = held_.size();
    return outcome;
  }

 private:
  void read_photos() {
    std::vector<Pair> pairs;
    for (const fs::path& folder : options_.folders)
      std::ranges::move(find_pairs(folder), std::back_inserter(pairs));
    std::vector<Example> all(pairs.size());
    const std::size_t round = 4 * pool_.threads();
    for (std::size_t first = 0; first < all.size(); first += round) {
      listener_.progress("reading", static_cast<double>(first) / all.size(),
                         fmt::format("{} of {}", first, all.size()));
      pool_.run(std::min(round, all.size() - first),
                [&](std::size_t i) { all[first + i] = read_example(pairs[first + i], kKeptPixels); });
    }
    // Runs of photos, evenly spread.
    const auto held = static_cast<std::size_t>(std::lround(options_.hold_out * all.size()));
    const std::size_t run = std::clamp<std::size_t>(held / kHeldRun, 1, kHeldRun);
    for (std::size_t i = 0; i < all.size(); ++i) {
      digest(std::as_bytes(std::span(all[i].rgb)));
      digest(std::as_bytes(std::span(all[i].labels)));
      const bool hold = held > 0 && held < all.size() &&
                        (held_.size() % run != 0 || (held_.size() + run) * all.size() <= (i + run) * held);
      (hold ? held_ : photos_).push_back(std::move(all[i]));
    }
    if (std::ranges::all_of(
            photos_, [](const Example& photo) { return std::ranges::count(photo.labels, abi::kFloor) == 0; }))
      io::refuse("{}: no mask to train on shows any floor; floor must be 255, and the rest 0",
                 options_.folders.front().string());
  }

  void digest(std::span<const std::byte> bytes) { digest_ = random_bits(digest_, io::crc32c(bytes)); }

  void open() {
    const net::WeightsFile start(
        net::locate_model(fetch_if_named(options_.start, listener_)),
        "--from takes a model's folder, the name timm/mobilenetv3_large_100.ra_in1k, or that encoder's file");
    tuning_ = start.is_model();
    size_ = tuning_ ? start.model_size() : kNewModelSize;
    recipe_ =
        fmt::format("{}{}, {} photos and {} held out (digest {:016x}), {} rendered, {} steps of {}, seed {}",
                    tuning_ ? std::string(kFromModel) + start.value("crc32c") : "from an encoder",
                    options_.teacher.empty() ? "" : " with a teacher", photos_.size(), held_.size(), digest_,
                    options_.rendered, options_.steps, options_.batch, options_.seed);
    if (options_.rate) recipe_ += fmt::format(", rate {}", *options_.rate);
    abi::Settings settings{abi::Purpose::kTrain, options_.gpu, options_.threads, options_.seed};
    if (!fs::exists(checkpoint_)) {
      session_.emplace(start, settings);
      return;
    }
    const net::WeightsFile saved(checkpoint_, "delete it to start afresh");
    size_ = saved.model_size();
    step_ = static_cast<std::uint32_t>(std::strtoul(saved.value("step").c_str(), nullptr, 10));
    const std::string begun = saved.value("recipe");
    // An upgrade may have brought another shipped model, and the checkpoint has all that the run needs of its
    // own.
    const auto past_start = [](const std::string& recipe) {
      return recipe.substr(std::min(recipe.find_first_of(" ,", kFromModel.size()), recipe.size()));
    };
    if (options_.start.empty() && begun.starts_with(kFromModel) && past_start(begun) == past_start(recipe_))
      recipe_ = begun;
    if (begun != recipe_)
      saved.refuse(fmt::format("it belongs to another run ({}), and this one is {}", begun, recipe_));
    settings.purpose = abi::Purpose::kResume;
    session_.emplace(saved, settings);
    listener_.note(fmt::format("going on from step {}", step_));
  }

  void take_hints(const fs::path& file) {
    const net::WeightsFile teacher(
        file, "--teacher takes the name facebook/dinov2-small, or its model.safetensors");
    session_->set_teacher(&teacher);
    // Each round draws on all the photos, so that the first is like the rest.
    const std::size_t rounds = (photos_.size() + kTeacherRound - 1) / kTeacherRound;
    std::size_t done = 0;
    for (std::size_t round = 0; round < rounds; ++round) {
      std::size_t cells = 0;
      for (std::size_t i = round; i < photos_.size(); i += rounds, ++done) {
        listener_.progress("teacher", static_cast<double>(done) / photos_.size(),
                           fmt::format("{} of {}", done, photos_.size()));
        Example& photo = photos_[i];
        photo.cells = net::fit_grid(photo.size, kTeacherSize);
        session_->describe(photo.rgb.data(), photo.size, photo.cells);
        cells += photo.cells.pixels();
      }
      std::vector<float> hints(cells * abi::kHintChannels);
      session_->take_hints(hints.data());
      const float* next = hints.data();
      for (std::size_t i = round; i < photos_.size(); i += rounds) {
        const float* const first = std::exchange(next, next + photos_[i].cells.pixels() * abi::kHintChannels);
        photos_[i].hints.assign(first, next);
      }
    }
    session_->set_teacher(nullptr);
  }

  void learn() {
    const std::uint32_t clip_steps = (options_.steps + kPhotoStepsPerClipStep - 1) / kPhotoStepsPerClipStep;
    const std::uint32_t steps = options_.steps + clip_steps;
    const std::uint32_t between_validations = (options_.steps + kValidations - 1) / kValidations;
    auto saved_at = Clock::now();
    double recent_loss = 0, recent_weight = 0;
    while (step_ < steps) {
      const bool clips = step_ >= options_.steps;
      const float loss = clips ? take_step(step_ - options_.steps, clip_steps, kClipFrames)
                               : take_step(step_, options_.steps, 1);
      if (!std::isfinite(loss)) io::refuse("training went astray at step {}; try another --seed", step_ + 1);
      ++step_;
      recent_loss = 0.98 * recent_loss + loss;
      recent_weight = 0.98 * recent_weight + 1;
      const std::string state =
          fmt::format("step {} of {}, loss {:.4f}", step_, steps, recent_loss / recent_weight);
      if (batch::seconds_since(saved_at) >= options_.checkpoint_s) {
        save_checkpoint();
        saved_at = Clock::now();
      }
      listener_.progress(clips ? "clips" : "photos", static_cast<double>(step_) / steps, state);
      if (!clips && step_ % between_validations == 0) {
        if (const auto iou = validate())
          listener_.note(fmt::format("{}, validation IoU {:.1f}", state, *iou));
      }
    }
  }

  float take_step(std::uint32_t step, std::uint32_t steps, std::size_t frames) {
    abi::Lesson lesson = lessons_->make(step_, step, frames);
    const double done = (step + 0.5) / steps;
    const double pace = std::min(done / kWarmUp, 1.0) * (1 + std::cos(std::numbers::pi * done)) / 2;
    lesson.pace = static_cast<float>(pace * options_.rate.value_or(tuning_ ? kTuningPace : 1));
    return session_->learn(lesson);
  }

  /// The floor's IoU in per cent, over all known pixels at the network's size.
  std::optional<double> validate() {
    std::size_t both = 0, either = 0;
    bool has_floor = false;
    for (const Example& photo : held_) {
      const Example input = resized(photo, net::fit_input(photo.size, size_));
      std::vector<float> probability(input.size.pixels());
      session_->run({.size = input.size, .rgb = input.rgb.data(), .probability = probability.data()}, false);
      for (std::size_t i = 0; i < probability.size(); ++i) {
        if (input.labels[i] == abi::kUnknown) continue;
        const bool found = probability[i] > 0.5F, truth = input.labels[i] == abi::kFloor;
        both += found && truth;
        either += found || truth;
        has_floor |= truth;
      }
    }
    return has_floor ? std::optional(100.0 * both / either) : std::nullopt;
  }

  void save_checkpoint() {
    net::write_model(checkpoint_, session_->save(true), size_,
                     {{"recipe", recipe_}, {"step", std::to_string(step_)}});
  }

  const TrainOptions& options_;
  const Listener& listener_;
  ThreadPool pool_;
  fs::path checkpoint_;
  std::vector<Example> photos_, held_;
  std::uint64_t digest_ = 0;
  std::string recipe_;  // all that decides the weights
  bool tuning_ = false;
  Size size_;
  std::optional<net::Session> session_;
  std::optional<Lessons> lessons_;
  std::uint32_t step_ = 0;  // how many are done
};

}  // namespace

Outcome train_floor(const TrainOptions& options, const Listener& listener) {
  return Training(options, listener).run();
}

}  // namespace roomcut::train
