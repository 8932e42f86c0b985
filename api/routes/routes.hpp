#pragma once

#include "api/route.hpp"

namespace vkdyno::api {

Routes job_routes();
Routes service_routes();

/// Every route of the daemon.
const Routes& all_routes();

}  // namespace vkdyno::api
