// Commands whose output is kept. No shell is involved.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace vkdyno::cli {

/// Changes to this process's environment; an empty optional removes the variable.
using Environment = std::map<std::string, std::optional<std::string>>;

struct Launch {
  std::vector<std::string> command;  ///< The program, as a path or a name on PATH, then arguments.
  std::filesystem::path folder;      ///< Empty for the current one.
  Environment environment;
  bool own_group = false;  ///< Process::signal() reaches its children too, and Ctrl-C does not.
};

struct Finished {
  int status = 0;  ///< The exit status, or 128 plus the signal that ended it.
  std::string out;
  std::string err;
};

/// A child with no input, whose output is kept. It is killed on destruction, and when the thread
/// that started it ends.
class Process {
 public:
  /// Throws `unavailable` when the program cannot be started.
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  int id() const;
  bool running();
  void signal(int number);

  /// What it has written so far.
  std::string out() const;
  std::string err() const;

  Finished wait();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

inline Finished run_process(const Launch& launch) {
  return Process(launch).wait();
}

}  // namespace vkdyno::cli
