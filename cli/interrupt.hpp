#pragma once

#include <stop_token>
#include <thread>

namespace vkdyno::cli {

/// While it lives, the first SIGINT or SIGTERM is a request to stop, and a second one ends the
/// process. There is one at a time.
class Interrupt {
 public:
  Interrupt();
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;
  ~Interrupt();

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::thread relay_;
};

}  // namespace vkdyno::cli
