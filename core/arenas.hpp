// Three malloc arenas: one for the threads that answer queries, and two for those with bulk work.
// With an arena each, every thread would keep the memory of its largest request, and trimming them
// makes queries wait for page faults. Sharing at random makes them wait for a bulk thread's lock.
#pragma once

#include <functional>
#include <thread>

namespace vkdyno::core {

/// The process's first thread has the first.
enum class Arena { queries, bulk };

/// It must come before any thread is started, and the first two threads must be for `bulk`.
void limit_arenas();

/// Under another allocator than glibc's, or without limit_arenas(), it is a thread like any
/// other.
std::jthread start_thread(Arena arena, const std::function<void(std::stop_token)>& body);

/// The calling thread's.
Arena current_arena();

}  // namespace vkdyno::core
