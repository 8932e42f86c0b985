// HTTP over sockets. One thread moves bytes and never blocks; a pool runs the handlers.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "api/route.hpp"
#include "server/address.hpp"

namespace vkdyno::server {

struct Timeouts {
  std::chrono::milliseconds header = std::chrono::seconds(30);  ///< Also between requests.
  std::chrono::milliseconds stall = std::chrono::seconds(30);   ///< With no byte of a body moved.
};

class Listener {
 public:
  /// Binds at once, and throws if it cannot. From here on SIGINT and SIGTERM end run().
  Listener(const Address& address, const api::Services& services, const Timeouts& timeouts = {});
  ~Listener();

  /// "http://HOST:PORT", with the port that was really bound.
  std::string url() const;

  /// Serves until a signal or stop(), and then answers the requests that it has read.
  void run();

  /// May be called from any thread.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vkdyno::server
