// The exit statuses of the two gates, `compare HEAD` and `ab --against`, on lavapipe.
#include <map>
#include <stdexcept>
#include <thread>

#include "stats/estimate/estimate.hpp"
#include "tests/bench/answers.hpp"
#include "tests/e2e/harness/daemon.hpp"
#include "tests/e2e/harness/history.hpp"
#include "tests/e2e/harness/loop_kernel.hpp"

namespace vkdyno::bench {
namespace {

constexpr int runs = 20;
constexpr int usual_count = 2000;

enum class Gate { compare, against };
VKDYNO_ENUM_NAMES(Gate, "compare HEAD", "ab --against")

/// How often each exit status came.
struct Statuses {
  std::map<int, int> counts;
  std::vector<double> seconds;
};

/// A project with one kernel, whose every run has a series with no history.
class Project {
 public:
  Project() {
    test::make_history(daemon_, 1, [](int) {
      return test::Files{{"k.comp", test::loop_kernel(usual_count)},
                         {"k.json", test::loop_description("k.comp")}};
    });
  }

  Statuses run(Gate gate, double work) {
    Statuses statuses;
    for (int run = 0; run < runs; ++run) {
      daemon_.environment["VKDYNO_PROJECT"] = std::format("p{}", ++projects_);
      for (const double factor : {1.0, work}) {
        daemon_.write("k.comp", test::loop_kernel(static_cast<int>(factor * usual_count)));
        daemon_.git({"commit", "--all", "--allow-empty", "--message", "A night"});
        if (gate == Gate::compare) vkdyno({"submit", "k.json", "--device", "llvmpipe", "--wait"});
      }
      statuses.seconds.push_back(seconds_of([&] {
        ++statuses.counts[gate == Gate::compare ? vkdyno({"compare", "HEAD"})
                                                : vkdyno({"ab", "--against", "HEAD~1", "k.json",
                                                          "--device", "llvmpipe"})];
      }));
    }
    return statuses;
  }

 private:
  int vkdyno(const test::Arguments& arguments) const {
    const cli::Finished run = daemon_.vkdyno(arguments);
    if (run.status == 2 || run.status == 3) throw std::runtime_error(run.out + run.err);
    return run.status;
  }

  test::Daemon daemon_;
  int projects_ = 0;
};

void add_status(Figures& figures, Gate gate, std::string_view change, Statuses statuses, int status,
                std::optional<Target> target) {
  figures.push_back(
      {std::format("{}, {}: status {} in {}", core::name_of(gate), change, status, runs),
       static_cast<double>(statuses.counts[status]), "", target});
  figures.push_back({"  status 4", static_cast<double>(statuses.counts[4]), ""});
  figures.push_back({"  median time", stats::median(statuses.seconds), "s"});
}

Figures measure_idle() {
  Project project;
  Figures figures;
  for (const Gate gate : {Gate::compare, Gate::against}) {
    add_status(figures, gate, "20% more work", project.run(gate, 1.2), 1, at_least(19));
    add_status(figures, gate, "unchanged", project.run(gate, 1), 0, at_least(19));
  }
  return figures;
}

Figures measure_busy() {
  std::vector<std::jthread> load;
  for (unsigned core = 0; core < std::thread::hardware_concurrency(); ++core) {
    load.emplace_back([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  Project project;
  Figures figures;
  for (const Gate gate : {Gate::compare, Gate::against}) {
    add_status(figures, gate, "twice the work", project.run(gate, 2), 0, at_most(0));
  }
  add_status(figures, Gate::against, "unchanged", project.run(Gate::against, 1), 0, std::nullopt);
  return figures;
}

const Benchmark idle{"gates", "Both gates on an idle lavapipe. It takes about 10 minutes.",
                     measure_idle};
const Benchmark busy{"busy-gates", "Both gates with every core busy. It takes about 10 minutes.",
                     measure_busy};

}  // namespace
}  // namespace vkdyno::bench
