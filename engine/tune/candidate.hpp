#pragma once

#include <map>
#include <memory>
#include <optional>

#include "engine/measure/measurement.hpp"

namespace vkdyno::engine {

/// One setting of one shape, from the time that it is tried.
struct Candidate {
  core::Params choice;  ///< The present setting may leave names as the kernel is written.
  Task task;
  /// Dropped once the setting is clearly slow, since a search may try many thousands.
  std::unique_ptr<Measurement> measurement;

  core::Status status = core::Status::ok;
  std::string reason;
  bool bad_input = false;
  std::optional<double> seconds;  ///< From a few samples.
  std::map<std::string, double> statistics;
  Candidate* same_as = nullptr;  ///< The one with the same code, which stands in for it.

  std::optional<std::size_t> output;  ///< Which of the different outputs it gave; see Referee.
  std::map<std::size_t, core::OutputCheck> differences;  ///< From the others, by their numbers.

  /// The one that was run.
  Candidate& original() { return same_as != nullptr ? *same_as : *this; }
  const Candidate& original() const { return same_as != nullptr ? *same_as : *this; }

  /// Takes over the failure of its measurement, if there was one.
  bool has_failed() {
    if (measurement && measurement->record.common.status != core::Status::ok) {
      status = measurement->record.common.status;
      reason = measurement->record.common.reason;
      bad_input = measurement->record.common.bad_input;
    }
    return status != core::Status::ok;
  }
};

}  // namespace vkdyno::engine
