#include "db/repeats.hpp"

namespace vkdyno::db {

void RepeatGroup::offer(const Statement& row, bool adaptive) {
  stats::Reading reading{.adaptive = adaptive};
  std::optional<double> low;
  double high = 0;
  Build build;
  row.into(reading.value, low, high, reading.rounds, build.definition, build.shader, build.driver);
  if (readings_.empty()) build_ = build;
  if (build != build_) return;
  if (low) reading.interval = {*low, high};
  readings_.push_back(reading);
}

}  // namespace vkdyno::db
