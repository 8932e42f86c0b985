#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/job.hpp"

namespace vkdyno::core {

/// The calibrated size of each case, by case_label().
using Sizes = std::map<std::string, std::int64_t>;

/// A job, handed to the worker of one device.
struct Assignment {
  std::int64_t job = 0;
  int attempt = 0;  ///< With `job`, it names the lease: a report from an earlier one is ignored.
  JobSpec spec;
  Sizes sizes;  ///< What each series last used, to be used again while it stays safe.
};

}  // namespace vkdyno::core
