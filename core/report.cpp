#include "core/report.hpp"

namespace vkdyno::core {

void describe(Codec& codec, Report& report) {
  codec.type("Report");
  describe(codec, static_cast<Origin&>(report));
  codec.required("device", report.device, "The device that was measured, or just its name.");
  codec.optional("time", report.time, "When it was measured; by default, now.");
  codec.sparse("vkdyno_version", report.vkdyno_version, "The release that measured it, if any.");
  codec.required("results", report.results, "The measurements.", {.min_items = 1});
}

void describe(Codec& codec, Receipt& receipt) {
  codec.type("Receipt");
  codec.required("jobs", receipt.jobs, "The id of each report's job, in order.");
  codec.required("results", receipt.results, "How many results were stored.");
}

}  // namespace vkdyno::core
