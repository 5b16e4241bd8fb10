#pragma once

#include <ctime>

namespace roomcut::on_strict {

/// The processor time of one thread, less what it spends in the device.
class HostClock {
 public:
  /// Stops the clock for a scope. Pauses may nest.
  class Pause {
   public:
    explicit Pause(HostClock& clock) : clock_(clock) {
      if (clock_.pauses_++ == 0) clock_.start_ -= now();
    }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause() {
      if (--clock_.pauses_ == 0) clock_.start_ += now();
    }

   private:
    HostClock& clock_;
  };

  double seconds() const { return now() - start_; }

 private:
  static double now() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  }

  double start_ = now();
  int pauses_ = 0;
};

}  // namespace roomcut::on_strict
