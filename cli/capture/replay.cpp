#include "cli/capture/replay.hpp"

#include <format>

#include "cli/capture/folder.hpp"
#include "cli/print/output.hpp"
#include "cli/work/local_job.hpp"
#include "cli/work/work.hpp"
#include "core/base/error.hpp"

namespace vkdyno::cli {
namespace {

namespace fs = std::filesystem;

/// False after an interrupt.
bool replay_on(const std::string& device, const fs::path& folder,
               const std::vector<std::string>& files, Replays& replays) {
  core::JobSpec spec;
  spec.benchmarks = read_work(files, {}, folder);
  spec.device = device;
  spec.rounds = 1;
  core::Job job = run_here(engine::default_setup(), spec);
  const bool interrupted = job.state == core::JobState::cancelled;
  for (core::Result& result : job.results) {
    // An interrupt reaches the runner too, and that is no fault of the case.
    if (interrupted && result.status == core::Status::failed) continue;
    if (result.metric == "time") replays[result.benchmark] = std::move(result);
  }
  if (!job.error.empty()) throw core::Error(core::ErrorKind::failed, job.error);
  return !interrupted;
}

}  // namespace

Replays replay_capture(const fs::path& folder, std::span<const CapturedCase> cases) {
  std::map<std::string, std::vector<std::string>> files_by_device;
  for (const CapturedCase& one : cases) {
    if (one.saved) files_by_device[one.device].push_back(one.file_name());
  }
  Replays replays;
  for (const auto& [device, files] : files_by_device) {
    try {
      if (!replay_on(device, folder, files, replays)) break;
    } catch (const core::Error& error) {
      note(
          std::format("vkdyno: the capture could not be replayed on {}: {}", device, error.what()));
    }
  }
  for (const CapturedCase& one : cases) {
    const auto replay = replays.find(one.name);
    if (replay == replays.end()) continue;
    if (replay->second.status == core::Status::ok)
      state_writes(folder, one, replay->second.buffers);
    if (replay->second.status != core::Status::failed) continue;
    const fs::path file = folder / one.file_name();
    fs::rename(file, fs::path(file) += set_aside_suffix);
  }
  return replays;
}

}  // namespace vkdyno::cli
