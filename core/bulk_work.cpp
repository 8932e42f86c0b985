#include "core/bulk_work.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace vkdyno::core {
namespace {

/// The kernel's `sched_attr`, which glibc declares only since 2.41.
struct Attributes {
  std::uint32_t size = sizeof(Attributes);
  std::uint32_t policy = 0;
  std::uint64_t flags = 0;
  std::int32_t nice = 0;
  std::uint32_t priority = 0;
  std::uint64_t slice_ns = 0;
  std::uint64_t deadline = 0;
  std::uint64_t period = 0;
};

std::atomic<SteadyTime> queries_until;

void lower_priority() {
  Attributes attributes;
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  if (attributes.policy != SCHED_OTHER) return;
  // Any lower, and a busy machine would starve it.
  attributes.nice = std::min(attributes.nice + 5, 19);
  // Since Linux 6.12, a thread with a shorter slice need not wait for the end of this one's.
  attributes.slice_ns = 3'000'000;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

/// Of the cores that the process has.
void choose_cores(bool all_but_one) {
  cpu_set_t cores;
  if (sched_getaffinity(getpid(), sizeof cores, &cores) != 0) return;
  if (all_but_one && CPU_COUNT(&cores) > 1) {
    std::size_t first = 0;
    while (!CPU_ISSET(first, &cores)) ++first;
    CPU_CLR(first, &cores);
  }
  sched_setaffinity(0, sizeof cores, &cores);
}

}  // namespace

void note_query(SteadyTime now) {
  queries_until = now + std::chrono::seconds(1);
}

void begin_bulk_work(SteadyTime now) {
  thread_local bool is_lowered = false;
  if (!std::exchange(is_lowered, true)) lower_priority();
  thread_local bool leaves_a_core = false;
  const bool queried = now < queries_until.load();
  if (std::exchange(leaves_a_core, queried) != queried) choose_cores(queried);
}

}  // namespace vkdyno::core
