#include "host/net/network.hpp"

#include "host/net/bundle.hpp"
#include "host/net/session.hpp"

namespace roomcut::net {

struct Network::State {
  State(const WeightsFile& model, const NetworkOptions& options)
      : size(model.model_size()),
        session(model,
                {.purpose = abi::Purpose::kRun, .gpu = options.gpu, .threads = options.threads, .seed = 0}) {}

  Size size;
  Session session;
};

Network::Network(const NetworkOptions& options) {
  const char* const way_out =
      options.model.empty()
          ? "copy models/floor.safetensors there from roomcut's source, or name a model with --model"
          : "name a folder that `roomcut train floor` wrote, or leave --model out to use the shipped model";
  state_ = std::make_unique<State>(WeightsFile(locate_model(options.model), way_out), options);
}

Network::Network(Network&&) noexcept = default;
Network& Network::operator=(Network&&) noexcept = default;
Network::~Network() = default;

bool Network::on_gpu() const { return state_->session.on_gpu(); }
Size Network::input_size(Size picture) const { return fit_input(picture, state_->size); }
void Network::run_photos(const Batch& batch) { state_->session.run(batch, false); }
void Network::run_frames(const Batch& batch) { state_->session.run(batch, true); }
void Network::reset() { state_->session.reset(); }

}  // namespace roomcut::net
