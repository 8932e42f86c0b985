#pragma once

#include <cstdint>
#include <vector>

#include "core/device.hpp"
#include "db/connection.hpp"

namespace vkdyno::db {

/// Adds the device, or brings the one with its host and key up to date. Returns it with its id.
core::Device save_device(Connection& connection, core::Device device);

/// Every device that has been seen, by id.
std::vector<core::Device> list_devices(Connection& connection);

}  // namespace vkdyno::db
