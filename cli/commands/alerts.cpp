#include <format>

#include "cli/client.hpp"
#include "cli/print/output.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "core/model/alert.hpp"

namespace vkdyno::cli {
namespace {

std::string alerts_table(std::span<const core::PendingAlert> alerts) {
  constexpr auto right = core::Table::Align::right;
  core::Table table({{"id", right},
                     {"raised"},
                     {"state"},
                     {"attempts", right},
                     core::Table::prose("problem"),
                     core::Table::prose("message")});
  for (const core::PendingAlert& alert : alerts) {
    table.add({std::to_string(alert.id), time_text(alert.time),
               alert.refused ? "refused" : "waiting", std::to_string(alert.attempts), alert.problem,
               std::string(core::split(alert.message, '\n').front())});
  }
  return table.text();
}

}  // namespace

Exit alerts_command(Options& options) {
  bool retry = false;
  std::optional<std::int64_t> discard;
  bool json = false;
  ServerOptions server;
  options.flag("--retry", retry, "Send the refused alerts again");
  options.option("--delete", "ID", discard, "Give up on an alert").excludes("--retry");
  options.flag("--json", json, "Print what the API returns")
      .excludes("--retry")
      .excludes("--delete");
  server.declare(options);
  options.examples({"vkdyno alerts", "vkdyno alerts --retry", "vkdyno alerts --delete 7"});
  options.parse();

  Client client(server);
  if (discard) {
    client.request("DELETE", std::format("/alerts/{}", *discard));
    return Exit::fine;
  }
  auto alerts = client.list<core::PendingAlert>("/alerts");
  if (retry) {
    std::erase_if(alerts.items, [](const core::PendingAlert& alert) { return !alert.refused; });
    for (const core::PendingAlert& alert : alerts.items) {
      client.request("POST", std::format("/alerts/{}/retry", alert.id));
    }
    note(std::format("Queued {} again.", core::counted(alerts.items.size(), "alert")));
  } else if (json) {
    print_json(alerts);
  } else if (alerts.items.empty()) {
    note("No alerts are waiting.");
  } else {
    print(alerts_table(alerts.items));
  }
  return Exit::fine;
}

}  // namespace vkdyno::cli
