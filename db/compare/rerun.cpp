#include "db/compare/rerun.hpp"

#include <algorithm>
#include <format>

#include "core/base/text.hpp"
#include "db/history/jobs.hpp"
#include "db/queue/workers.hpp"

namespace vkdyno::db {
namespace {

/// What a stored job needs in order to run again. A paired job stands for its head.
struct Needs {
  core::Device device;
  std::string driver;
  core::Mode mode = core::Mode::measure;

  std::string build() const { return device.driver ? device.driver->build : ""; }
};

core::Device device_of(Connection& connection, std::int64_t job) {
  return load_job(connection, job, Detail::summary).device.value_or(core::Device{});
}

std::optional<Needs> needs_of(Connection& connection, std::int64_t job) {
  const auto request = load_request(connection, job, Extent::outline);
  if (!request) return std::nullopt;
  return Needs{device_of(connection, job), request->driver_of(core::Side::head), request->mode};
}

std::string driver_text(const std::string& name) {
  return name.empty() ? "the system's driver" : "the driver " + core::in_quotes(name);
}

/// The build that the worker has under that name for the device: empty if it does not say, and
/// nothing if it lacks the driver.
std::optional<std::string> installed_build(const core::Worker& worker, const core::Device& device,
                                           const std::string& name) {
  if (name.empty()) {
    if (std::ranges::count(worker.need_driver, device.key) > 0) return std::nullopt;
    return device.driver ? device.driver->build : "";
  }
  const core::InstalledDriver* driver = worker.driver(name);
  if (driver == nullptr) return std::nullopt;
  // One that did not load may have been finished since, and a job that tries it tells why not.
  if (driver->devices.empty()) return "";
  if (std::ranges::count(driver->devices, device.key) == 0) return std::nullopt;
  const auto build = driver->builds.find(device.key);
  return build == driver->builds.end() ? "" : build->second;
}

std::string why_worker_cannot(const core::Worker& worker, const core::Device& device,
                              const Needs& needs) {
  const auto build = installed_build(worker, device, needs.driver);
  if (!build) return std::format("no worker has {} any more", driver_text(needs.driver));
  if (build->empty() || *build == needs.build()) return {};
  return driver_text(needs.driver) + " has been replaced by another build";
}

std::string why_no_worker(std::span<const core::WorkerStatus> workers, const Needs& base,
                          const Needs& head) {
  std::string reason = std::format("{} on {} has no worker", core::in_quotes(head.device.name),
                                   core::in_quotes(head.device.host));
  for (const core::WorkerStatus& worker : workers) {
    if (worker.state != core::WorkerState::online) continue;
    const auto device = std::ranges::find_if(worker.devices, [&](const core::Device& own) {
      return own.host == head.device.host && own.key == head.device.key;
    });
    if (device == worker.devices.end()) continue;
    reason = why_worker_cannot(worker, *device, base);
    if (reason.empty()) reason = why_worker_cannot(worker, *device, head);
    if (reason.empty()) break;
  }
  return reason;
}

}  // namespace

std::string RerunCheck::why_not(JobPair jobs) {
  const auto base = needs_of(connection_, jobs.base);
  const auto head = base ? needs_of(connection_, jobs.head) : std::nullopt;
  if (!head) return "a side was imported or pushed, so the daemon does not have its work";
  if (base->device.id != head->device.id) return "the sides ran on different devices";
  if (base->mode != head->mode ||
      (head->mode != core::Mode::measure && head->mode != core::Mode::compile)) {
    return std::format("a job in {} mode cannot take turns with one in {} mode",
                       name_of(base->mode), name_of(head->mode));
  }
  if (base->driver == head->driver && base->build() != head->build()) {
    return driver_text(base->driver) + " has been replaced by another build";
  }
  if (!workers_) workers_ = list_workers(connection_);
  return why_no_worker(*workers_, *base, *head);
}

core::JobSpec paired_rerun(Connection& connection, JobPair jobs) {
  const core::JobSpec base = load_request(connection, jobs.base).value();
  const core::JobSpec head = load_request(connection, jobs.head).value();
  core::JobSpec spec;
  spec.project = head.project;
  spec.variant = head.variant;
  spec.aside = true;
  spec.labels = {{"base_job", std::to_string(jobs.base)}, {"head_job", std::to_string(jobs.head)}};
  spec.mode = head.mode;
  spec.better = head.better;
  // Someone is waiting for it.
  spec.priority = std::min(head.priority + 1, 1000);
  spec.base = base.side(core::Side::head);
  spec.head = head.side(core::Side::head);
  spec.outputs = core::OutputRule::note;
  spec.bind_to(device_of(connection, jobs.head).id.value());
  return spec;
}

bool ran_same_drivers(Connection& connection, const core::Job& paired, JobPair jobs) {
  return paired.device && paired.base_driver == device_of(connection, jobs.base).driver &&
         paired.device->driver == device_of(connection, jobs.head).driver;
}

}  // namespace vkdyno::db
