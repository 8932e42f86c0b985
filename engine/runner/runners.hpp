// Hands out one fresh runner after another. Starting and ending them is most of a short job's time,
// and NVIDIA's driver does it for one process at a time. It also disturbs samples in flight, so it
// happens only between rounds.
#pragma once

#include <memory>

#include "core/base/function_ref.hpp"
#include "engine/runner/runner.hpp"

namespace vkdyno::engine {

class Runners {
 public:
  /// The setup and the device must outlive it. A runner that has only listed the devices, with the
  /// same setup, can be the `first`.
  Runners(const Setup& setup, const core::Device& device, std::stop_token stop,
          std::unique_ptr<Runner> first = {})
      : setup_(setup), device_(device), stop_(std::move(stop)), next_(std::move(first)) {
    if (next_) next_->stop_on(stop_);
  }
  Runners(const Runners&) = delete;
  Runners& operator=(const Runners&) = delete;
  ~Runners();

  /// A runner on which nothing has run, with the device open. The last one is gone by then.
  /// It knows what those before it compiled: NVIDIA's runners share no cache while they are alive.
  Runner& fresh();

  /// Has the next runner build the workload's programs, so that the present one can go on with
  /// untimed work, and outlives a crash of the driver's compiler. They take the place of an earlier
  /// call's programs, so that a long search does not pile up pipelines.
  void precompile(const Workload& workload);
  /// Returns once the present runner has the first `count` of them, or they have been given up.
  /// True when none is left to build. Throws when the present runner fails over them.
  bool await_precompiled(std::size_t count);

 private:
  void replace();
  std::unique_ptr<Runner> start() const { return std::make_unique<Runner>(setup_, stop_); }
  void try_sharing(core::FunctionRef<void()> step);
  void try_next(core::FunctionRef<void()> step);
  void drop_next();

  const Setup& setup_;
  const core::Device& device_;
  std::stop_token stop_;
  std::unique_ptr<Runner> current_;
  std::unique_ptr<Runner> next_;

  std::vector<Bytes> caches_;
  bool can_share_ = true;  ///< A driver whose pipeline cache is broken can still be measured.
  bool has_precompiled_ = false;
  std::size_t to_build_ = 0;
  std::size_t built_ = 0;
};

}  // namespace vkdyno::engine
