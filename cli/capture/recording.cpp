#include "cli/capture/recording.hpp"

#include <algorithm>
#include <csignal>
#include <format>
#include <memory>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "cli/capture/folder.hpp"
#include "cli/exit.hpp"
#include "core/base/text.hpp"
#include "core/json/json.hpp"
#include "core/os/descriptor.hpp"
#include "core/os/disk.hpp"
#include "core/os/environment.hpp"
#include "engine/process/wire.hpp"

namespace vkdyno::cli {
namespace {

namespace fs = std::filesystem;
namespace capture = engine::capture;

using Variables = std::map<std::string, std::string>;

constexpr std::uint64_t default_max_bytes = std::uint64_t{4} << 30U;

/// It lies beside the programs in a build, and in lib/vkdyno in an install.
fs::path layer_library() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = folder.parent_path() / "lib/vkdyno/libvkdyno-capture.so";
  for (const fs::path& path : {folder / installed.filename(), installed}) {
    if (fs::exists(path)) return path;
  }
  throw core::Error(core::ErrorKind::unavailable,
                    std::format("the capture layer {} is missing", installed.string()));
}

/// The manifest is made for each capture, so no other program's loader ever finds the layer.
void write_manifest(const fs::path& folder, const fs::path& library) {
  fs::create_directories(folder);
  core::replace_file(folder / "vkdyno_capture.json",
                     std::format(R"({{"file_format_version": "1.1.2", "layer": {{
  "name": "{}", "type": "GLOBAL", "library_path": {}, "api_version": "1.4.0",
  "implementation_version": "1", "description": "Records compute dispatches for vkdyno",
  "functions": {{"vkNegotiateLoaderLayerInterfaceVersion": "vkdyno_negotiate_layer"}}}}}})",
                                 capture::layer_name, core::to_json(library.string())));
}

void prepend(std::string& list, const std::string& item) {
  list = list.empty() ? item : item + ':' + list;
}

Variables layer_environment(const fs::path& folder, const fs::path& library) {
  const fs::path spool = folder / capture::spool_folder;
  const fs::path manifests = spool / "vulkan/explicit_layer.d";
  write_manifest(manifests, library);
  Variables variables = core::current_environment();
  variables[capture::folder_variable] = folder;
  prepend(variables["VK_INSTANCE_LAYERS"], std::string(capture::layer_name));
  // Loaders before 1.3.213 lack VK_ADD_LAYER_PATH, and all ignore the usual places under this one.
  if (!core::environment_value("VK_LAYER_PATH").empty()) {
    prepend(variables["VK_LAYER_PATH"], manifests);
  } else {
    std::string& places = variables["XDG_DATA_DIRS"];
    if (places.empty()) places = "/usr/local/share:/usr/share";
    places += ':' + spool.string();
  }
  return variables;
}

/// While it lives, the signals that would end us are kept for wait_for().
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD}) sigaddset(&held_, number);
    std::signal(SIGCHLD, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    // One that ended the program may still be pending here.
    const timespec no_time{};
    while (sigtimedwait(&held_, nullptr, &no_time) > 0) {
    }
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

  const sigset_t& before() const { return before_; }

  /// Its status, as waitpid gives it.
  int wait_for(pid_t child) const {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
      siginfo_t info{};
      const int number = sigwaitinfo(&held_, &info);
      // The terminal sends its signals to the program too.
      if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL) kill(child, number);
    }
    return status;
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

int run_in_foreground(std::vector<std::string> command, const Variables& variables) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) entries.push_back(std::format("{}={}", name, value));
  const auto pointers_to = [](std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
  };
  const HeldSignals signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &signals.before());
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.front().c_str(), nullptr, &attributes,
                                 pointers_to(command).data(), pointers_to(entries).data());
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    throw usage_error(std::format("cannot run {}: {}", core::in_quotes(command.front()),
                                  std::generic_category().message(error)));
  }
  return signals.wait_for(child);
}

void require_fresh(const fs::path& folder) {
  if (folder.native().find(':') != std::string::npos) {
    throw usage_error(std::format("the Vulkan loader cannot search {}, since its path has a colon",
                                  folder.string()));
  }
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw usage_error(
        std::format("{} exists; a capture needs a new or empty folder", folder.string()));
  }
}

void read_spool(const fs::path& folder, Recording& recording) {
  const auto counters = std::make_unique<capture::Counters>();
  core::Descriptor(folder / capture::counters_file, O_RDONLY)
      .read_at(0, {reinterpret_cast<char*>(counters.get()), sizeof *counters});
  recording.devices = counters->devices;
  recording.unmatched_calls = counters->unmatched_calls;
  recording.calls_past_limit = counters->calls_past_limit;
  const std::uint32_t slots = std::min(counters->slots.load(), capture::max_records);
  for (std::uint32_t slot = 0; slot < slots; ++slot) {
    const fs::path file = folder / capture::spool_folder / std::to_string(slot);
    CountedRecord record{{.key = slot, .kernel = "unknown", .problem = "its record was lost"}};
    if (fs::exists(file)) {
      record = {engine::wire::decode<capture::Record>(
          core::read_file(file, core::max_loaded_file_bytes))};
    }
    record.calls = counters->calls.at(slot);
    recording.records.push_back(std::move(record));
  }
}

}  // namespace

Recording record_program(const CaptureRequest& request) {
  const fs::path library = layer_library();
  const fs::path folder = fs::weakly_canonical(fs::absolute(request.folder));
  clear_failed_capture(folder);
  require_fresh(folder);
  std::error_code error;
  const bool is_new = fs::create_directories(folder, error);
  if (error)
    throw usage_error(std::format("cannot create {}: {}", folder.string(), error.message()));
  fs::create_directory(folder / capture::files_folder);
  fs::create_directory(folder / capture::spool_folder);
  Recording recording{.max_bytes = request.max_bytes.value_or(std::min<std::uint64_t>(
                          default_max_bytes, fs::space(folder).available / 2))};
  try {
    const auto counters = std::make_unique<capture::Counters>();
    counters->max_bytes = recording.max_bytes;
    core::replace_file(folder / capture::counters_file,
                       {reinterpret_cast<const char*>(counters.get()), sizeof *counters});
    core::replace_file(folder / capture::patterns_file, core::join(request.patterns, "\n"));
    const int status = run_in_foreground(request.command, layer_environment(folder, library));
    recording.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    recording.status = recording.signal != 0 ? 128 + recording.signal : WEXITSTATUS(status);
  } catch (...) {
    fs::remove_all(folder / capture::spool_folder);
    fs::remove(folder / capture::files_folder);
    if (is_new) fs::remove(folder);
    throw;
  }
  read_spool(folder, recording);
  fs::remove_all(folder / capture::spool_folder);
  return recording;
}

}  // namespace vkdyno::cli
