#pragma once

namespace vkdyno::core {

/// Tells the scheduler that the calling thread works in long stretches, and should give way to
/// threads that answer short requests. Calling it again changes nothing.
void mark_thread_as_bulk();

}  // namespace vkdyno::core
