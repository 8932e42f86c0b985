#include "tests/support/waiting.hpp"

#include <format>
#include <stdexcept>
#include <thread>

namespace vkdyno::test {

void wait_until(std::string_view what, core::FunctionRef<bool()> condition) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  for (auto pause = 2ms; !condition(); pause = std::min(pause * 2, 50ms)) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error(std::format("gave up waiting until {}", what));
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace vkdyno::test
