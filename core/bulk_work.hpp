#pragma once

namespace vkdyno::core {

/// Tells the scheduler that the calling thread works in long stretches, so that one which wakes for
/// a short request takes its processor at once. It keeps its share of time. Linux has honoured
/// this since 6.12; before that it changes nothing.
void mark_thread_as_bulk();

}  // namespace vkdyno::core
