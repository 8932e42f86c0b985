// Keeps long work out of the way of short queries. A lower priority alone does not: once Linux has
// given a thread the core, another may wait a whole tick of 4 ms for it. So while queries arrive,
// long work leaves one core alone.
#pragma once

#include <chrono>

namespace vkdyno::core {

using SteadyTime = std::chrono::steady_clock::time_point;

void note_query(SteadyTime now = std::chrono::steady_clock::now());

/// For a thread that only ever works in long stretches, before each of them.
void begin_bulk_work(SteadyTime now = std::chrono::steady_clock::now());

}  // namespace vkdyno::core
