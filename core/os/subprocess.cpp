#include "core/os/subprocess.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace vkdyno::core {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

void close_on_exec_from(int first) {
  // close_range(2) with CLOSE_RANGE_CLOEXEC, which came with Linux 5.11 and glibc 2.34.
  constexpr long close_range_call = 436;
  constexpr unsigned only_mark = 4;
  if (syscall(close_range_call, first, ~0U, only_mark) == 0) return;
  for (int descriptor = first, end = getdtablesize(); descriptor < end; ++descriptor) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  }
}

/// Runs between fork and exec, where another thread may hold any lock, so it does not allocate.
/// Returns only on failure, with errno set.
void become(const Spawn& spawn, std::vector<int>& descriptors, int& report, char** command,
            char** environment) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (spawn.own_session) setsid();
  if (!spawn.folder.empty() && chdir(spawn.folder.c_str()) != 0) return;

  // All first move above the numbers that they will take, so that no move overwrites another.
  const int count = static_cast<int>(descriptors.size());
  descriptors.front() = open("/dev/null", O_RDONLY | O_CLOEXEC);
  report = fcntl(report, F_DUPFD_CLOEXEC, count);
  for (int& descriptor : descriptors) descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, count);
  for (int number = 0; number < count; ++number) {
    if (dup2(descriptors[number], number) < 0) return;
  }
  close_on_exec_from(count);
  execvpe(command[0], command, environment);
}

}  // namespace

Subprocess::Subprocess(const Spawn& spawn) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : spawn.environment)
    entries.emplace_back(name).append("=").append(value);
  std::vector<char*> command = pointers_to(spawn.command);
  std::vector<char*> environment = pointers_to(entries);
  std::vector<int> descriptors = spawn.descriptors;
  descriptors.insert(descriptors.begin(), -1);

  // The child sends the cause of a failure through this pipe; a successful exec just closes it.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  id_ = fork();
  int cause = id_ < 0 ? errno : 0;
  if (id_ == 0) {
    become(spawn, descriptors, ends[1], command.data(), environment.data());
    cause = errno;
    // Sanitizers hook _exit(), and would report the parent's threads as this process's leaks.
    syscall(SYS_exit_group, write(ends[1], &cause, sizeof cause) < 0 ? 126 : 127);
  }
  close(ends[1]);
  while (read(ends[0], &cause, sizeof cause) < 0 && errno == EINTR) {
  }
  close(ends[0]);
  if (cause == 0) return;
  if (id_ > 0) wait();
  throw std::system_error(cause, std::generic_category());
}

Subprocess::~Subprocess() {
  if (running()) kill(id_, SIGKILL);
  wait();
}

bool Subprocess::running() {
  reap(WNOHANG);
  return !status_;
}

int Subprocess::wait() {
  while (!status_) reap(0);
  return *status_;
}

void Subprocess::abandon() {
  if (!running()) return;
  status_ = 0;
  try {
    std::thread([id = id_] {
      while (waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
      }
    }).detach();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it only leaves a zombie
  }
}

void Subprocess::reap(int options) {
  if (status_) return;
  int status = 0;
  const pid_t reaped = waitpid(id_, &status, options);
  if (reaped == id_ || (reaped < 0 && errno != EINTR)) status_ = status;
}

}  // namespace vkdyno::core
