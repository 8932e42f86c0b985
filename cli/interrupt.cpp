#include "cli/interrupt.hpp"

#include <csignal>

#include <semaphore.h>

namespace vkdyno::cli {
namespace {

// A handler may post a semaphore, but not run a stop request's callbacks, so a thread does that.
sem_t signalled;

void handle_both(void (*handler)(int)) {
  std::signal(SIGINT, handler);
  std::signal(SIGTERM, handler);
}

void on_signal(int) {
  handle_both(SIG_DFL);
  sem_post(&signalled);
}

}  // namespace

Interrupt::Interrupt() {
  sem_init(&signalled, 0, 0);
  relay_ = std::thread([this] {
    while (sem_wait(&signalled) != 0) {
    }
    source_.request_stop();
  });
  handle_both(on_signal);
}

Interrupt::~Interrupt() {
  handle_both(SIG_DFL);
  sem_post(&signalled);
  relay_.join();
}

}  // namespace vkdyno::cli
