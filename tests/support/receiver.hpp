#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace vkdyno::test {

/// A webhook on a free loopback port.
class Receiver {
 public:
  struct Delivery {
    std::string head;
    std::string body;
    int status = 0;  ///< What it was answered.
  };

  Receiver();
  ~Receiver();

  int port() const { return port_; }
  void answer_with(int status) { status_ = status; }
  std::vector<Delivery> deliveries() const;

 private:
  void receive(int connection);

  int descriptor_;
  int port_ = 0;
  std::atomic<int> status_ = 200;
  mutable std::mutex mutex_;
  std::vector<Delivery> deliveries_;
  std::thread thread_;
};

}  // namespace vkdyno::test
