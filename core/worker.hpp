#pragma once

#include <string>
#include <vector>

#include "core/codec.hpp"
#include "core/device.hpp"

namespace vkdyno::core {

/// One folder of a worker's drivers folder.
struct InstalledDriver {
  std::string name;
  std::vector<std::string> devices;  ///< Their keys.
  std::string problem;

  bool operator==(const InstalledDriver&) const = default;
};

/// What one machine offers.
struct Worker {
  std::string name;
  std::vector<Device> devices;
  std::string problem;
  std::vector<InstalledDriver> drivers;
};

void describe(Codec& codec, InstalledDriver& driver);
void describe(Codec& codec, Worker& worker);

}  // namespace vkdyno::core
