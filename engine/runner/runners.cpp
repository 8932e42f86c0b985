#include "engine/runner/runners.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"

namespace vkdyno::engine {

Runners::~Runners() {
  if (current_) current_->dismiss();
}

Runner& Runners::fresh() {
  if (current_ && !current_->has_failed()) {
    try_sharing([&] {
      if (Bytes grown = current_->compiled(); !grown.empty()) caches_ = {std::move(grown)};
    });
  }
  replace();
  if (!caches_.empty()) try_sharing([&] { current_->reuse(caches_); });
  if (current_->has_failed()) replace();
  return *current_;
}

void Runners::replace() {
  const auto last = std::move(current_);
  if (last) last->dismiss();
  if (next_ && built_ >= to_build_) {
    try_next([&] {
      if (!next_->is_open()) next_->open(device_);
      current_ = std::move(next_);
    });
  }
  if (!current_) {
    current_ = start();
    current_->open(device_);
  }
}

void Runners::try_sharing(core::FunctionRef<void()> step) {
  try {
    if (can_share_) step();
  } catch (const core::Error&) {
    can_share_ = false;
  }
}

/// What goes wrong with the next runner will go wrong again where it matters, in a case's own turn.
void Runners::try_next(core::FunctionRef<void()> step) {
  try {
    step();
  } catch (const core::Error&) {
    drop_next();
  }
}

void Runners::drop_next() {
  next_.reset();
  to_build_ = built_ = 0;
}

void Runners::precompile(const Workload& workload) {
  if (!can_share_) return;
  if (std::exchange(has_precompiled_, true)) {
    caches_.clear();
    if (current_ && !current_->has_failed()) try_sharing([&] { current_->clear_cache(); });
  }
  try_next([&] {
    if (!next_ || built_ < to_build_) next_ = start();
    if (!next_->is_open()) next_->open(device_);
    next_->precompile(workload);
    to_build_ = workload.programs.size();
    built_ = 0;
  });
}

bool Runners::await_precompiled(std::size_t count) {
  std::vector<Bytes> caches;
  try_next([&] {
    while (built_ < std::min(count, to_build_)) {
      std::vector<Bytes> more = next_->precompiled();
      built_ += more.size();
      std::ranges::move(more, std::back_inserter(caches));
    }
  });
  std::erase(caches, Bytes());
  caches_.insert(caches_.end(), caches.begin(), caches.end());
  try {
    if (!caches.empty() && can_share_ && current_ && !current_->has_failed())
      current_->reuse(caches);
  } catch (const core::Error&) {
    can_share_ = false;
    drop_next();
    throw;
  }
  return built_ >= to_build_;
}

}  // namespace vkdyno::engine
