#include "server/worker.hpp"

#include <condition_variable>
#include <format>
#include <mutex>

#include "core/error.hpp"
#include "core/function_ref.hpp"
#include "server/log.hpp"

namespace vkdyno::server {
namespace {

using namespace std::chrono_literals;

constexpr auto heartbeat_period = 250ms;
constexpr auto retry_period = 2s;
constexpr auto probe_period = 30s;

/// False when a stop cut the pause short.
bool pause(const std::stop_token& stop, std::chrono::milliseconds length) {
  std::mutex mutex;
  std::unique_lock guard(mutex);
  std::condition_variable_any().wait_for(guard, stop, length, [] { return false; });
  return !stop.stop_requested();
}

bool may_pass(core::ErrorKind kind) {
  using enum core::ErrorKind;
  return kind == busy || kind == unavailable || kind == storage_full;
}

/// Logs what `action` throws, and returns whether it went well.
bool attempt(std::string_view what, core::FunctionRef<void()> action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    log_warning(std::format("cannot {}: {}", what, error.what()));
    return false;
  }
}

/// Passes progress on from a thread of its own, so that a slow disk or network never holds up the
/// measuring. Stops the job when the queue has taken it away.
class Heartbeat {
 public:
  Heartbeat(Queue& queue, const core::Lease& lease, std::stop_source& job)
      : thread_([this, &queue, lease, &job](const std::stop_token& stop) {
          while (pause(stop, heartbeat_period)) {
            attempt("report progress", [&] {
              if (!queue.heartbeat(lease, take())) job.request_stop();
            });
          }
        }) {}

  void report(const core::Progress& progress) {
    const std::scoped_lock guard(mutex_);
    news_ = progress;
  }

  std::optional<core::Progress> take() {
    const std::scoped_lock guard(mutex_);
    return std::exchange(news_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::optional<core::Progress> news_;
  std::jthread thread_;
};

/// The loop of one device.
class Worker {
 public:
  Worker(Queue& queue, const engine::Setup& setup, core::Device device, std::stop_token stop)
      : queue_(queue), setup_(setup), device_(std::move(device)), stop_(std::move(stop)) {}

  void operator()() {
    while (!stop_.stop_requested()) {
      const bool fine = attempt("take a job", [&] {
        if (const auto assignment = queue_.lease(device_, stop_)) work_on(*assignment);
      });
      if (!fine) pause(stop_, retry_period);
    }
  }

 private:
  void work_on(const core::Assignment& assignment) {
    const core::Lease& lease = assignment.lease;
    log_info(std::format("job {} started on {}", lease.job, device_.name));
    std::stop_source job;
    const std::stop_callback on_shutdown(stop_, [&] { job.request_stop(); });
    core::Outcome outcome = measure(assignment, job);
    if (job.stop_requested()) {
      log_info(std::format("job {} stopped", lease.job));
      queue_.release(lease);
    } else {
      deliver(lease, outcome);
    }
  }

  core::Outcome measure(const core::Assignment& assignment, std::stop_source& job) {
    Heartbeat heartbeat(queue_, assignment.lease, job);
    core::Outcome outcome;
    try {
      outcome =
          engine::run_job(setup_, device_, assignment.spec, assignment.sizes, job.get_token(),
                          [&](const core::Progress& progress) { heartbeat.report(progress); });
    } catch (const std::exception& error) {
      outcome.error = error.what();
    }
    attempt("report progress", [&] { queue_.heartbeat(assignment.lease, heartbeat.take()); });
    return outcome;
  }

  /// Keeps the results until they are stored, through a full disk too.
  void deliver(const core::Lease& lease, core::Outcome& outcome) {
    while (true) {
      try {
        queue_.finish(lease, outcome);
        log_info(std::format("job {} {}", lease.job, core::name_of(outcome.final_state())));
        return;
      } catch (const core::Error& error) {
        log_warning(std::format("cannot store job {}: {}", lease.job, error.what()));
        if (!may_pass(error.kind()) && outcome.device) {
          outcome = {.error = std::format("its results were refused: {}", error.what())};
        } else if (!pause(stop_, retry_period)) {
          return;
        }
      }
    }
  }

  Queue& queue_;
  const engine::Setup& setup_;
  core::Device device_;
  std::stop_token stop_;
};

}  // namespace

Workers::Workers(Queue& queue, engine::Setup setup)
    : queue_(queue),
      setup_(std::move(setup)),
      is_enrolled_(enrolled_.get_future()),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Workers::wait_until_enrolled(std::chrono::seconds limit) const {
  is_enrolled_.wait_for(limit);
}

void Workers::run(const std::stop_token& stop) {
  std::vector<core::Device> devices = enrol();
  enrolled_.set_value();
  // A driver may be installed, or a GPU come up, after the daemon has started.
  while (devices.empty() && pause(stop, probe_period)) devices = enrol();

  std::vector<std::jthread> threads;
  for (const core::Device& device : devices) {
    log_info(std::format("device {} is {}", *device.id, device.name));
    threads.emplace_back(Worker(queue_, setup_, device, stop));
  }
}

std::vector<core::Device> Workers::enrol() {
  core::Worker worker{.name = setup_.host};
  try {
    worker.devices = engine::list_devices(setup_);
  } catch (const std::exception& error) {
    worker.problem = error.what();
    if (std::exchange(problem_, worker.problem) != worker.problem) {
      log_warning("no job can run here: " + worker.problem);
    }
  }
  std::vector<core::Device> devices;
  attempt("register this machine's devices", [&] { devices = queue_.enrol(worker); });
  return devices;
}

}  // namespace vkdyno::server
