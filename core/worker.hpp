#pragma once

#include <string>
#include <vector>

#include "core/codec.hpp"
#include "core/device.hpp"

namespace vkdyno::core {

/// What one machine offers.
struct Worker {
  std::string name;
  std::vector<Device> devices;
  std::string problem;
};

void describe(Codec& codec, Worker& worker);

}  // namespace vkdyno::core
