#include <format>

#include "cli/client.hpp"
#include "cli/print/output.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "core/model/worker.hpp"

namespace vkdyno::cli {
namespace {

template <class Range, class Text>
std::string listed(const Range& items, const Text& text) {
  std::vector<std::string> texts;
  for (const auto& item : items) texts.push_back(std::invoke(text, item));
  return core::join(texts, ", ");
}

void print_fleet(const std::vector<core::WorkerStatus>& workers) {
  core::Table table({{"worker"},
                     {"state"},
                     {"jobs"},
                     core::Table::prose("devices"),
                     {"drivers"},
                     core::Table::prose("labels"),
                     {"last seen"}});
  for (const core::WorkerStatus& worker : workers) {
    table.add(
        {worker.name, std::string(core::name_of(worker.state)),
         listed(worker.jobs, [](std::int64_t id) { return std::to_string(id); }),
         worker.devices.empty() ? std::format("none: {:.60}", worker.problem)
                                : listed(worker.devices, &core::Device::name),
         std::to_string(worker.drivers.size()),
         listed(worker.labels, [](const auto& label) { return label.first + '=' + label.second; }),
         time_text(worker.last_seen)});
  }
  print(table.text());
}

void forget(Client& client, const std::vector<core::WorkerStatus>& workers,
            const std::string& name) {
  bool any = false;
  for (const core::WorkerStatus& worker : workers) {
    if (worker.name != name || worker.state == core::WorkerState::online) continue;
    client.request("DELETE", "/workers/" + url_encoded(worker.id));
    any = true;
  }
  if (!any) throw usage_error("no stopped or lost worker is called " + core::in_quotes(name));
}

}  // namespace

Exit workers_command(Options& options) {
  ServerOptions server;
  std::optional<std::string> gone;
  bool json = false;
  options.option("--forget", "NAME", gone, "Stop waiting for a worker that has gone for good");
  options.flag("--json", json, "Print JSON, as the API does").excludes("--forget");
  server.declare(options);
  options.examples({"vkdyno workers", "vkdyno workers --forget rig-7"});
  options.parse();

  Client client(server);
  const auto fleet = client.get<core::Page<core::WorkerStatus>>("/workers");
  if (gone) {
    forget(client, fleet.items, *gone);
  } else if (json) {
    print_json(fleet);
  } else if (fleet.items.empty()) {
    note("The daemon has no workers. `vkdyno worker` starts one.");
  } else {
    print_fleet(fleet.items);
  }
  return Exit::fine;
}

}  // namespace vkdyno::cli
