// The C++ objects that Python holds, where more than one file needs them.
#pragma once

#include <unistd.h>

#include <chrono>
#include <memory>

#include "host/io/label_spans.hpp"
#include "python/src/values.hpp"
#include "roomcut/engine.hpp"
#include "roomcut/error.hpp"
#include "roomcut/io.hpp"
#include "roomcut/sources.hpp"

namespace roomcut::python {

/// Calls `work` while other Python threads run.
template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// Something with threads or a GPU, which a forked child can neither use nor destroy.
template <class T>
class ProcessBound {
 public:
  explicit ProcessBound(T held) : held_(std::make_unique<T>(std::move(held))) {}
  ProcessBound(ProcessBound&&) noexcept = default;
  ~ProcessBound() {
    if (getpid() != process_) [[maybe_unused]]
      const T* abandoned = held_.release();
  }

  T* operator->() const { return &**this; }
  T& operator*() const {
    if (getpid() == process_) return *held_;
    throw Error("this was opened before the process forked; open another in the child");
  }

 private:
  std::unique_ptr<T> held_;
  pid_t process_ = getpid();
};

/// A scan's points. The Python side keeps the memory that they lie in.
struct View {
  CloudView arrays;
  std::vector<Station> stations;

  CloudView get() const {
    CloudView view = arrays;
    view.stations = stations;
    return view;
  }
};

/// Labels in NumPy's arrays, which this keeps alive.
struct HeldLabels {
  Packed part, object, structure;
  Frame frame;

  io::LabelSpans spans() const {
    return {span_of<std::int32_t>(part), span_of<std::int32_t>(object), span_of<std::uint8_t>(structure),
            frame};
  }
};

/// An engine whose jobs can be watched and interrupted from Python.
class Runner {
 public:
  Runner(const std::string& device, unsigned threads);

  const ProcessBound<Engine>& engine() const { return engine_; }

  /// Calls `job(engine)` without the GIL. `progress` is a callable or None.
  template <class Job>
  auto run(nb::handle progress, const Job& job) {
    *watch_ = {progress, std::chrono::steady_clock::now()};
    return without_gil([&] { return job(engine_); });
  }

 private:
  struct Watch {
    nb::handle progress;
    std::chrono::steady_clock::time_point checked;

    void hear(std::string_view stage, double done);
  };

  std::shared_ptr<Watch> watch_ = std::make_shared<Watch>();
  ProcessBound<Engine> engine_;
};

/// Of the keywords of `read_frames`, as plain values.
SourceOptions source_options(const nb::dict& given);

/// Takes over the arrays. The caller adds any `frame` and `report`.
nb::object labels_value(Labels labels);

}  // namespace roomcut::python
