#include "core/bulk_work.hpp"

#include <algorithm>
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

}  // namespace

void mark_thread_as_bulk() {
  thread_local bool is_marked = false;
  if (std::exchange(is_marked, true)) return;
  Attributes attributes;
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  if (attributes.policy != SCHED_OTHER) return;
  // Any lower, and a busy machine would starve it.
  attributes.nice = std::min(attributes.nice + 5, 19);
  // Since Linux 6.12, a thread with a shorter slice need not wait for the end of this one's.
  attributes.slice_ns = 3'000'000;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace vkdyno::core
