#include "cli/process.hpp"

#include <csignal>
#include <format>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/environment.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/start_dir.hpp>
#include <boost/process/v2/stdio.hpp>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "core/error.hpp"

namespace vkdyno::cli {
namespace {

namespace bp = boost::process::v2;

/// A file in memory. Unlike a pipe it never fills up, so nobody has to drain it.
class Capture {
 public:
  Capture() : descriptor_(memfd_create("output", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
    fcntl(descriptor_, F_SETFL, O_APPEND);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  std::string text() const {
    std::string text;
    std::array<char, 65'536> buffer{};
    ssize_t count = 0;
    while ((count = pread(descriptor_, buffer.data(), buffer.size(), std::ssize(text))) > 0) {
      text.append(buffer.data(), count);
    }
    return text;
  }

 private:
  int descriptor_;
};

struct DiesWithParent {
  bool own_group = false;

  boost::system::error_code on_exec_setup(auto&&...) const {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (own_group) setsid();
    return {};
  }
};

std::vector<std::string> variables_with(const Environment& changes) {
  std::vector<std::string> variables;
  for (const auto& variable : bp::environment::current()) {
    if (!changes.contains(variable.key().string())) variables.push_back(variable.string());
  }
  for (const auto& [name, value] : changes) {
    if (value) variables.push_back(name + '=' + *value);
  }
  return variables;
}

}  // namespace

struct Process::State {
  boost::asio::io_context context;
  Capture out;
  Capture err;
  std::optional<bp::process> child;
  bool own_group = false;
};

Process::Process(const Launch& launch) : state_(std::make_unique<State>()) {
  state_->own_group = launch.own_group;
  const std::string& name = launch.command.front();
  const auto refusal = [&](const std::string& cause) {
    return core::Error(core::ErrorKind::unavailable, std::format("cannot run {}: {}", name, cause));
  };
  const bp::filesystem::path program = name.find('/') == std::string::npos
                                           ? bp::environment::find_executable(name)
                                           : bp::filesystem::path(name);
  if (program.empty()) throw refusal("it is not on PATH");
  const std::vector<std::string> arguments(launch.command.begin() + 1, launch.command.end());
  const std::vector<std::string> variables = variables_with(launch.environment);
  try {
    state_->child.emplace(
        state_->context, program, arguments,
        bp::process_stdio{nullptr, state_->out.descriptor(), state_->err.descriptor()},
        bp::process_start_dir(launch.folder.empty() ? "." : launch.folder.string()),
        bp::process_environment(variables), DiesWithParent{launch.own_group});
  } catch (const boost::system::system_error& error) {
    throw refusal(error.code().message());
  }
}

Process::~Process() = default;

int Process::id() const {
  return state_->child->id();
}

bool Process::running() {
  return state_->child->running();
}

void Process::signal(int number) {
  if (running()) kill(state_->own_group ? -id() : id(), number);
}

std::string Process::out() const {
  return state_->out.text();
}

std::string Process::err() const {
  return state_->err.text();
}

Finished Process::wait() {
  if (running()) state_->child->wait();
  const int status = state_->child->native_exit_code();
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), out(), err()};
}

}  // namespace vkdyno::cli
