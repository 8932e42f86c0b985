#include <format>
#include <set>

#include "cli/client.hpp"
#include "cli/print/output.hpp"
#include "core/base/table.hpp"
#include "engine/engine.hpp"

namespace vkdyno::cli {
namespace {

void print_devices(const std::vector<core::Device>& devices, bool are_local) {
  if (devices.empty()) {
    note("The daemon knows no device.");
    return;
  }
  constexpr auto right = core::Table::Align::right;
  core::Table table({{"id", right},
                     core::Table::prose("name"),
                     {"type"},
                     {"host"},
                     {"key"},
                     core::Table::prose("driver"),
                     {"Vulkan"},
                     {"memory", right}});
  for (const core::Device& device : devices) {
    const double gibibytes = static_cast<double>(device.memory_bytes) / (1 << 30);
    table.add({device.id ? std::to_string(*device.id) : "", device.name,
               std::string(core::name_of(device.type)), are_local ? "" : device.host,
               device.key == device.name ? "" : device.key,
               device.driver ? device.driver->name + ' ' + device.driver->version : "",
               device.vulkan_version, gibibytes > 0 ? std::format("{:.1f} GiB", gibibytes) : ""});
  }
  print(table.text());
  std::set<std::string> unusable;
  for (const core::Device& device : devices) {
    for (const std::string& cause : device.unusable)
      unusable.insert(std::format("Not usable on {}: {}", device.host, cause));
  }
  for (const std::string& line : unusable) print(safe_lines(line));
}

}  // namespace

Exit devices_command(Options& options) {
  bool json = false;
  ServerOptions server;
  options.flag("--json", json, "Print JSON, as the API does");
  server.declare(options, "List this daemon's devices, not this machine's");
  options.examples({"vkdyno devices", "vkdyno devices --server https://bench.lab:7470"});
  options.parse();

  const auto devices =
      server.server ? Client(server).list<core::Device>("/devices")
                    : core::Page<core::Device>{engine::list_devices(engine::default_setup())};
  json ? print_json(devices) : print_devices(devices.items, !server.server);
  return Exit::fine;
}

}  // namespace vkdyno::cli
