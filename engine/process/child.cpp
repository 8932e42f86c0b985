#include "engine/process/child.hpp"

#include <array>
#include <csignal>
#include <cstring>
#include <format>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/posix/bind_fd.hpp>
#include <boost/process/v2/process.hpp>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "core/text.hpp"
#include "core/version.hpp"
#include "engine/process/channel.hpp"
#include "engine/process/wire.hpp"

namespace vkdyno::engine {
namespace {

namespace bp = boost::process::v2;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

class FileDescriptor {
 public:
  FileDescriptor() = default;
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor() { reset(); }

  int get() const { return number_; }
  void reset(int number = -1) {
    if (number_ >= 0) close(number_);
    number_ = number;
  }

 private:
  int number_ = -1;
};

/// `theirs` is above the numbers that it will take in the child, so that no move overwrites it.
void connect(FileDescriptor& ours, FileDescriptor& theirs) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) {
    ours.reset(ends[0]);
    theirs.reset(ends[1]);
    theirs.reset(fcntl(ends[1], F_DUPFD_CLOEXEC, child_socket + 1));
  }
  if (theirs.get() < 0) throw std::system_error(errno, std::generic_category());
}

std::vector<std::string> child_environment(const Setup& setup) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : setup.environment) {
    entries.push_back(std::format("{}={}", name, value));
  }
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(core::split(*entry, '=').front());
    if (!name.starts_with("VKDYNO_") && !setup.environment.contains(name)) {
      entries.emplace_back(*entry);
    }
  }
  return entries;
}

std::string describe_exit(int status) {
  if (!WIFSIGNALED(status)) return std::format("exited with status {}", WEXITSTATUS(status));
  const char* name = sigabbrev_np(WTERMSIG(status));
  return std::format("crashed (SIG{})", name ? name : std::to_string(WTERMSIG(status)));
}

}  // namespace

struct Child::Process {
  boost::asio::io_context context;
  FileDescriptor socket;
  FileDescriptor output;
  std::optional<bp::process> handle;

  void start(const std::filesystem::path& program, const std::vector<std::string>& environment) {
    if (access(program.c_str(), X_OK) != 0) throw std::system_error(errno, std::generic_category());
    FileDescriptor their_socket;
    FileDescriptor their_output;
    connect(socket, their_socket);
    connect(output, their_output);
    std::vector<const char*> entries;
    for (const std::string& entry : environment) entries.push_back(entry.c_str());
    entries.push_back(nullptr);
    bp::posix::default_launcher launch;
    launch.env = entries.data();
    handle = launch(context, program.string(), std::vector{std::string(core::version())},
                    bp::posix::bind_fd(STDIN_FILENO, nullptr),
                    bp::posix::bind_fd(STDOUT_FILENO, their_output.get()),
                    bp::posix::bind_fd(STDERR_FILENO, their_output.get()),
                    bp::posix::bind_fd(child_socket, their_socket.get()));
  }

  bool running() {
    boost::system::error_code error;
    return handle->running(error) && !error;
  }
};

Child::Child(const std::filesystem::path& program, std::string role, const Setup& setup,
             std::stop_token stop)
    : role_(std::move(role)),
      patience_(setup.step_deadline),
      stop_(std::move(stop)),
      process_(std::make_unique<Process>()) {
  try {
    process_->start(program, child_environment(setup));
  } catch (const std::runtime_error& error) {
    throw core::Error(core::ErrorKind::unavailable, std::format("cannot start the {} {}: {}", role_,
                                                                program.string(), error.what()));
  }
}

Child::~Child() {
  kill();
  // A process that is stuck in a kernel driver cannot die, and must not take us with it.
  if (!wait_for_exit()) process_->handle->detach();
}

void Child::kill() {
  if (process_->running()) ::kill(process_->handle->id(), SIGKILL);
}

void Child::send(std::string_view request) {
  waiting_since_ = Clock::now();
  if (!send_message(process_->socket.get(), request, [&](short events) { await(events); })) {
    report_death();
  }
}

std::string Child::receive() {
  waiting_since_ = Clock::now();
  const auto message =
      receive_message(process_->socket.get(), [&](short events) { await(events); });
  if (!message) report_death();
  auto reply = wire::decode<Reply>(*message);
  if (reply.error) throw core::Error(*reply.error, reply.content);
  return std::move(reply.content);
}

void Child::await(short events) {
  constexpr int stop_check_ms = 20;
  while (true) {
    if (stop_.stop_requested()) throw Stopped{};  // NOLINT(bugprone-std-exception-baseclass)
    std::array<pollfd, 2> watched{
        {{process_->socket.get(), events, 0}, {process_->output.get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), stop_check_ms);
    if (watched[1].revents != 0) drain_output();
    if (watched[0].revents != 0) return;
    if (Clock::now() - waiting_since_ > patience_) {
      kill();
      throw core::Error(core::ErrorKind::failed,
                        std::format("the {} hung, and was killed at its deadline of {} s", role_,
                                    patience_.count()));
    }
  }
}

void Child::drain_output() {
  constexpr std::size_t kept = 1000;
  std::string piece(1 << 18, '\0');
  const ssize_t got = recv(process_->output.get(), piece.data(), piece.size(), MSG_DONTWAIT);
  if (got == 0) process_->output.reset();
  if (got > 0) last_output_.append(piece, 0, static_cast<std::size_t>(got));
  if (last_output_.size() > kept) last_output_.erase(0, last_output_.size() - kept);
}

bool Child::wait_for_exit() {
  const auto deadline = Clock::now() + 10s;
  while (process_->running()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(500us);
  }
  return true;
}

void Child::report_death() {
  const bool exited = wait_for_exit();
  drain_output();
  std::string message =
      std::format("the {} {}", role_,
                  exited ? describe_exit(process_->handle->native_exit_code()) : "broke off");
  if (const auto output = core::trim(last_output_); !output.empty()) {
    message += std::format("; its last output was: {}", core::printable(output));
  }
  throw core::Error(core::ErrorKind::failed, message);
}

}  // namespace vkdyno::engine
