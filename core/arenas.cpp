#include "core/arenas.hpp"

#include <future>
#include <vector>

#include <malloc.h>
#include <unistd.h>

namespace vkdyno::core {

void limit_arenas() {
  mallopt(M_ARENA_MAX, 3);  // NOLINT(concurrency-mt-unsafe): no thread has started yet
}

// A thread cannot choose. glibc deals the arenas out in turn, so the next thread gets another.
std::jthread start_thread(Arena arena, const std::function<void(std::stop_token)>& body) {
  for (int attempts_left = 5;; --attempts_left) {
    std::promise<bool> promise;
    std::future<bool> stays = promise.get_future();
    std::jthread thread([=, promise = std::move(promise)](std::stop_token stop) mutable {
      const bool suits = attempts_left == 0 || current_arena() == arena;
      promise.set_value(suits);
      if (suits) body(std::move(stop));
    });
    if (stays.get()) return thread;
  }
}

// Only the first arena lies below the program break. Small blocks may be another thread's, cached.
Arena current_arena() {
  std::vector<char> block(4096);
  return std::less()(block.data(), static_cast<char*>(sbrk(0))) ? Arena::queries : Arena::bulk;
}

}  // namespace vkdyno::core
