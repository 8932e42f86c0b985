#include "db/queue/dispatcher.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "db/queue/workers.hpp"

namespace vkdyno::db {
namespace {

using core::DeviceType;

/// In one of this many turns, a device ignores priority between projects.
constexpr int turns_for_one_in_order = 4;

/// Placement `each` waits for a worker that has been gone for no longer than this.
constexpr auto longest_restart = std::chrono::hours(1);

/// A device counts as gone when its worker has been away this long, or for the shorter time if
/// its machine is back without it.
constexpr auto longest_absence = std::chrono::hours(24);
constexpr auto longest_absence_from_its_machine = std::chrono::minutes(10);

/// The first job of a lane.
struct Head {
  std::int64_t lane = 0;
  int priority = 0;
  std::int64_t job = 0;
  std::int64_t last_turn = 0;  ///< Of its project on the device.
  std::optional<std::int64_t> home;
};

/// In the order in which the device should run them.
std::vector<Head> lane_heads(Connection& connection, std::int64_t device) {
  std::vector<Head> heads;
  auto next = connection.query(R"(
    SELECT lane_id, priority, job_id FROM queue WHERE worker_id IS NULL AND lane_id > ?
    ORDER BY lane_id, priority DESC, job_id LIMIT 1)");
  auto turn = connection.query(R"(
    SELECT coalesce(turn, 0), home FROM lanes_with_homes AS lanes
    LEFT JOIN turns ON turns.device_id = ?2 AND turns.project_id = lanes.project_id
    WHERE id = ?1)");
  for (Head head; next.with(head.lane).step();) {
    next.into(head.lane, head.priority, head.job);
    if (!turn.with(head.lane, device).step()) continue;
    turn.into(head.last_turn, head.home);
    heads.push_back(head);
  }
  const auto turns =
      connection.one<std::int64_t>("SELECT max(turn) FROM turns WHERE device_id = ?", device);
  const bool in_order = (turns.value_or(0) + 1) % turns_for_one_in_order == 0;
  std::ranges::sort(heads, {}, [&](const Head& head) {
    return std::tuple(in_order ? 0 : -head.priority, head.last_turn, -head.priority, head.job);
  });
  return heads;
}

/// A driver that does not load counts, so that its jobs fail with the cause.
bool has_driver(const core::Worker& worker, const core::Device& device, const std::string& name) {
  const core::InstalledDriver* driver = worker.driver(name);
  return driver != nullptr &&
         (!driver->problem.empty() || std::ranges::count(driver->devices, device.key) > 0);
}

bool will_try_driver(const core::Worker& worker, const std::string& name) {
  const core::InstalledDriver* driver = worker.driver(name);
  return driver != nullptr && driver->is_untried();
}

std::string place_of(const core::Device& device) {
  return std::format("{} on {}", core::in_quotes(device.name), core::in_quotes(device.host));
}

}  // namespace

std::optional<std::int64_t> Dispatcher::next_job(const core::WorkerDevice& worker_device) {
  const auto is_asker = [&](const Candidate& candidate) {
    return candidate.worker == worker_device.worker && candidate.device->id == worker_device.device;
  };
  for (const Head& head : lane_heads(connection_, worker_device.device)) {
    if (head.home && head.home != worker_device.device && !may_be_left(*head.home)) continue;
    if (std::ranges::any_of(eligible(head.lane).candidates, is_asker)) return head.job;
  }
  return std::nullopt;
}

std::string Dispatcher::why_waiting(const core::Job& job) {
  if (core::has_ended(job.state)) return {};
  for (const std::int64_t id : job.children.empty() ? std::vector{*job.id} : job.children) {
    const auto lane = connection_.one<std::int64_t>(
        "SELECT lane_id FROM queue WHERE job_id = ? AND worker_id IS NULL", id);
    if (lane && eligible(*lane).candidates.empty()) return eligible(*lane).obstacle;
  }
  return {};
}

// The driver plays no part: while a new build spreads, some devices would silently be left out.
std::vector<std::int64_t> Dispatcher::each_device(const core::JobSpec& spec) {
  Match match = matching({spec.device, spec.require});
  if (match.candidates.empty()) {
    throw core::field_error("placement",
                            "`each` needs a device that has a worker: " + match.obstacle,
                            core::ErrorKind::conflict);
  }
  const auto is_away = [since = core::now() - longest_restart](const Candidate& candidate) {
    return !candidate.online && candidate.seen < since;
  };
  if (!std::ranges::all_of(match.candidates, is_away)) std::erase_if(match.candidates, is_away);
  std::set<std::int64_t> ids;
  for (const Candidate& candidate : match.candidates) ids.insert(*candidate.device->id);
  return {ids.begin(), ids.end()};
}

// This runs for every lease, so it reads only what matching needs.
void Dispatcher::load_fleet() {
  if (std::exchange(loaded_, true)) return;
  auto devices = connection_.query(R"(
    SELECT id, name, host, key, details ->> 'type' AS type FROM devices WHERE type <> ? ORDER BY id)",
                                   DeviceType::external);
  while (devices.step()) {
    core::Device& device = devices_.emplace_back();
    devices.into(device.id, device.name, device.host, device.key, device.type);
  }
  auto candidates = connection_.query(
      "SELECT id, state = ?, seen_at, needs_driver, device_id FROM offers JOIN workers ON id = "
      "worker_id",
      core::WorkerState::online);
  while (candidates.step()) {
    const core::Device* offered = device(candidates.get<std::int64_t>(4));
    if (offered == nullptr) continue;
    Candidate& candidate = candidates_.emplace_back(Candidate{.device = offered});
    candidates.into(candidate.worker, candidate.online, candidate.seen, candidate.needs_driver);
  }
}

const core::Worker& Dispatcher::worker(const std::string& id) {
  const auto [entry, fresh] = workers_.try_emplace(id);
  if (fresh) {
    auto row = connection_.query("SELECT details FROM workers WHERE id = ?", id);
    row.step();
    entry->second = row.json<core::Worker>(0);
  }
  return entry->second;
}

const core::Device* Dispatcher::device(std::int64_t id) {
  load_fleet();
  const auto found = std::ranges::lower_bound(devices_, std::optional(id), {}, &core::Device::id);
  return found == devices_.end() || found->id != id ? nullptr : &*found;
}

bool Dispatcher::is_gone(std::int64_t id) {
  const core::Device* wanted = device(id);
  if (wanted == nullptr) return true;
  std::optional<core::Time> seen;
  bool machine_is_online = false;
  for (const Candidate& candidate : candidates_) {
    if (candidate.device == wanted && candidate.online) return false;
    if (candidate.device == wanted) seen = std::max(seen.value_or(candidate.seen), candidate.seen);
    machine_is_online |= candidate.online && candidate.device->host == wanted->host;
  }
  return !seen || core::now() - *seen >
                      (machine_is_online ? longest_absence_from_its_machine : longest_absence);
}

bool Dispatcher::may_be_left(std::int64_t home) {
  const auto [entry, fresh] = may_be_left_.try_emplace(home);
  if (fresh) entry->second = is_gone(home) || device(home)->type == DeviceType::cpu;
  return entry->second;
}

Dispatcher::Lane Dispatcher::load_lane(std::int64_t id) {
  auto row = connection_.query(
      "SELECT pattern, labels, drivers, home FROM lanes_with_homes WHERE id = ?", id);
  row.step();
  return {row.get<std::string>(0), row.json<core::Labels>(1), row.json<std::vector<std::string>>(2),
          row.get<std::optional<std::int64_t>>(3)};
}

// Workers that are down count here. Otherwise, while rig-1 restarts, its jobs would fall to rig-10,
// or to some lavapipe, and stay there.
Dispatcher::Match Dispatcher::matching(const Lane& lane) {
  load_fleet();
  const std::vector<core::Device> named =
      core::match_devices(devices_, lane.home ? std::to_string(*lane.home) : lane.pattern);
  std::set<std::int64_t> ids;
  for (const core::Device& device : named) ids.insert(*device.id);
  std::vector<Candidate> candidates = candidates_;
  const auto none_left = [&](const auto& is_unfit) {
    std::erase_if(candidates, is_unfit);
    return candidates.empty();
  };

  if (none_left([&](const Candidate& candidate) { return !ids.contains(*candidate.device->id); })) {
    if (std::string cause = why_no_job_can_run(connection_); !cause.empty()) return {{}, cause};
    return {{},
            named.empty() ? core::no_matching_device(devices_, lane.pattern)
                          : place_of(named.front()) + " has no worker"};
  }
  for (const auto& label : lane.labels) {
    if (none_left([&](const Candidate& candidate) {
          return std::ranges::count(worker(candidate.worker).labels, label) == 0;
        })) {
      return {{},
              "no worker with a matching device has the label " +
                  core::in_quotes(label.first + '=' + label.second)};
    }
  }
  if (lane.drivers && lane.drivers->empty() &&
      none_left([](const Candidate& candidate) { return candidate.needs_driver; })) {
    return {{}, place_of(named.front()) + " has no system driver, so the job must name a driver"};
  }
  for (const std::string& name : lane.drivers.value_or(std::vector<std::string>())) {
    const bool is_coming = std::ranges::any_of(candidates, [&](const Candidate& candidate) {
      return candidate.online && will_try_driver(worker(candidate.worker), name);
    });
    if (none_left([&](const Candidate& candidate) {
          return !has_driver(worker(candidate.worker), *candidate.device, name);
        })) {
      // That is a wait for the device, like any other.
      if (is_coming) return {};
      return {{},
              std::format("no worker has the driver {} for {}", core::in_quotes(name),
                          named.size() == 1 ? place_of(named.front()) : "a matching device")};
    }
  }
  const auto is_cpu = [](const Candidate& candidate) {
    return candidate.device->type == DeviceType::cpu;
  };
  if (!std::ranges::all_of(candidates, is_cpu)) std::erase_if(candidates, is_cpu);
  return {candidates};
}

Dispatcher::Match Dispatcher::best_online(const Lane& lane) {
  Match match = matching(lane);
  if (!match.candidates.empty()) {
    const core::Device& first = *match.candidates.front().device;
    std::erase_if(match.candidates, [](const Candidate& candidate) { return !candidate.online; });
    // An idle integrated GPU must not take the jobs that wait for a busy discrete one.
    DeviceType best = DeviceType::external;
    for (const Candidate& candidate : match.candidates)
      best = std::min(best, candidate.device->type);
    std::erase_if(match.candidates,
                  [&](const Candidate& candidate) { return candidate.device->type != best; });
    if (match.candidates.empty()) match.obstacle = place_of(first) + " has no worker";
  }
  return match;
}

const Dispatcher::Match& Dispatcher::eligible(std::int64_t lane_id) {
  if (const auto known = eligible_.find(lane_id); known != eligible_.end()) return known->second;
  const Lane lane = load_lane(lane_id);
  if (lane.home && may_be_left(*lane.home)) {
    Match anywhere = best_online({lane.pattern, lane.labels, lane.drivers});
    if (!anywhere.candidates.empty() &&
        (is_gone(*lane.home) || anywhere.candidates.front().device->type != DeviceType::cpu)) {
      return eligible_[lane_id] = std::move(anywhere);
    }
  }
  Match match = best_online(lane);
  if (!match.obstacle.empty() && lane.home) {
    match.obstacle +=
        ". This project's jobs stay on that device so that their results can be compared; to run "
        "elsewhere, name another device or set placement to \"any\"";
  }
  return eligible_[lane_id] = std::move(match);
}

}  // namespace vkdyno::db
