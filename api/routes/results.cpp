#include <format>

#include "api/routes/routes.hpp"
#include "core/error.hpp"
#include "core/report.hpp"
#include "db/jobs.hpp"
#include "stats/estimate.hpp"

namespace vkdyno::api {
namespace {

struct Reports {
  std::vector<core::Report> items;
};

void transcode(core::Codec& codec, Reports& reports, const core::Rule& /*rule*/) {
  codec.visit(reports.items, {.min_items = 1, .single_ok = true});
}

/// Fills in the value and the interval, where the sender left them to us.
void complete(core::Result& result, std::size_t index) {
  const auto refusal = [&](const std::string& problem) {
    return core::field_error(std::format("results[{}].interval", index), problem);
  };
  if (!result.rounds.empty()) {
    const stats::Estimate estimate = stats::estimate(result.rounds);
    if (!result.value) result.value = estimate.value;
    if (!result.interval && estimate.interval) {
      // The sender's value may be a median or a minimum; the interval stays around it.
      const double shift = *result.value - estimate.value;
      result.interval = {estimate.interval->low + shift, estimate.interval->high + shift};
    }
  }
  if (!result.interval) return;
  if (!result.value) throw refusal("needs a value");
  if (result.interval->low > *result.value || result.interval->high < *result.value) {
    throw refusal("must be [low, high] around the value");
  }
  // Its square must stay finite.
  if (result.interval->high - result.interval->low > 1e120) throw refusal("is too wide");
}

/// Runs `action` on each report, and in a list adds the report's index to an error's field.
void for_each_report(std::vector<core::Report>& reports, bool is_list,
                     core::FunctionRef<void(core::Report&)> action) {
  for (std::size_t i = 0; i < reports.size(); ++i) {
    try {
      action(reports[i]);
    } catch (const core::Error& error) {
      if (!is_list || error.field().empty()) throw;
      throw core::Error(error.kind(), std::format("[{}].{}", i, error.what()),
                        std::format("[{}].{}", i, error.field()));
    }
  }
}

Action store_reports(const Call& call) {
  const auto reports = std::make_shared<Reports>(call.body<Reports>());
  const std::string& body = call.request.body;
  const bool is_list = body.at(body.find_first_of("[{")) == '[';
  for_each_report(reports->items, is_list, [](core::Report& report) {
    for (std::size_t i = 0; i < report.results.size(); ++i) complete(report.results[i], i);
  });
  return [reports, is_list](db::Connection& connection) {
    core::Receipt receipt;
    for_each_report(reports->items, is_list, [&](const core::Report& report) {
      receipt.jobs.push_back(db::store_report(connection, report));
      receipt.results += std::ssize(report.results);
    });
    return json_response(receipt, 201);
  };
}

}  // namespace

Routes result_routes() {
  return {
      {.method = "POST",
       .path = "/api/v1/results",
       .name = "storeResults",
       .summary = "Store measurements taken elsewhere: one report or a list, all or nothing.",
       .handler = store_reports,
       .body = core::visit_example<Reports>,
       .reply = core::visit_example<core::Receipt>,
       .status = 201},
  };
}

}  // namespace vkdyno::api
