#include "tests/api/rig.hpp"

#include <future>

namespace vkdyno::test {

Rig::Rig()
    : catalogue{{{.name = "alu/fma", .params = {{"type", "", "f32", {"f32", "f64"}}}}}},
      database(folder.path(), [this](const core::Event& event) { events.publish(event); }) {}

api::Response Rig::call(const std::string& method, const std::string& path, const std::string& body,
                        const api::Headers& headers) {
  return handle({method, "/api/v1" + path, headers, body});
}

api::Response Rig::handle(const api::Request& request) {
  auto response = std::make_shared<std::promise<api::Response>>();
  api::handle(services(), request,
              [response](api::Response made) { response->set_value(std::move(made)); });
  return response->get_future().get();
}

core::Problem Rig::problem(const std::string& method, const std::string& path,
                           const std::string& body) {
  const api::Response response = call(method, path, body);
  REQUIRE_MESSAGE(response.content_type == "application/problem+json", response.body);
  return core::from_json<core::Problem>(response.body);
}

}  // namespace vkdyno::test
