#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>
#include <thread>
#include <vector>

namespace vkdyno::core {

inline std::size_t core_count() {
  return std::max(std::thread::hardware_concurrency(), 1U);
}

/// Calls work(item, thread) for each of so many items, on at most so many threads. Thread 0 is the
/// caller's. An exception is passed on once all have ended.
template <class Work>
void share_out(std::size_t items, std::size_t threads, Work work) {
  std::atomic<std::size_t> next = 0;
  const auto take_items = [&](std::size_t thread) {
    for (std::size_t item = next++; item < items; item = next++) work(item, thread);
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t thread = 1; thread < std::min({threads, items, core_count()}); ++thread) {
    helpers.push_back(std::async(std::launch::async, take_items, thread));
  }
  take_items(0);
  for (std::future<void>& helper : helpers) helper.get();
}

/// What make(0), make(1) and so on return. A thread costs more than a quick item, so a few items
/// stay on this one.
template <class Make>
auto in_parallel(std::size_t count, Make make) {
  using Made = decltype(make(count));
  std::vector<std::optional<Made>> slots(count);
  share_out(count, count / 3, [&](std::size_t i, std::size_t) { slots[i].emplace(make(i)); });
  std::vector<Made> all;
  for (auto& slot : slots) all.push_back(std::move(*slot));
  return all;
}

}  // namespace vkdyno::core
