#include "api/pace.hpp"

namespace vkdyno::api {

bool may_take_long(const Request& request) {
  constexpr std::size_t large_body = std::size_t{64} * 1024;
  const auto mentions = [&](std::string_view part) {
    return request.target.find(part) != std::string::npos;
  };
  return request.body.size() >= large_body || mentions("/export") ||
         (request.method == "GET" && mentions("/changes") && !mentions("fresh=false"));
}

}  // namespace vkdyno::api
