#include "tests/support/checks.hpp"

#include <stdexcept>

namespace vkdyno::test {

core::Error error_of(core::FunctionRef<void()> action) {
  try {
    action();
  } catch (const core::Error& error) {
    return error;
  }
  throw std::logic_error("no error was thrown");
}

}  // namespace vkdyno::test
