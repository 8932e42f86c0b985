// A real runner, but for programs with certain names, at which it acts like a broken driver.
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "engine/runner/service.hpp"
#include "engine/vulkan/platform.hpp"

namespace vkdyno::engine {
namespace {

/// Its environment and its open files.
std::string inheritance() {
  std::string text;
  std::getline(std::ifstream("/proc/self/environ"), text, '\xff');
  // An error's message ends at its first NUL.
  std::ranges::replace(text, '\0', '\n');
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    text += std::filesystem::read_symlink(entry).string();
  }
  return text;
}

class FaultyGpu final : public Gpu {
 public:
  explicit FaultyGpu(std::unique_ptr<Gpu> real) : real_(std::move(real)) {}

  const DeviceInfo& info() const override { return real_->info(); }
  void unload(WorkloadId id) override { real_->unload(id); }
  Build build(const BuildRequest& request) override { return real_->build(request); }
  Bytes read(WorkloadId id, const std::vector<Range>& ranges) override {
    return real_->read(id, ranges);
  }

  /// Its cache is the name of the last program.
  Bytes compiled() override { return fault_; }
  void reuse(const std::vector<Bytes>& caches) override {
    for (const Bytes& cache : caches) {
      if (cache == "spoil") std::_Exit(1);
      reused_ += cache;
    }
  }
  void clear_cache() override {
    fault_.clear();
    reused_.clear();
  }
  void precompile(const Workload& workload) override {
    for (const Program& program : workload.programs) ahead_.push_back(program.name);
  }
  std::vector<Bytes> precompiled() override {
    if (ahead_.at(built_) == "crash") std::_Exit(1);
    return {ahead_[built_++]};
  }

  WorkloadId load(const Workload& workload) override {
    fault_ = workload.programs.back().name;
    if (fault_ == "recall") throw core::Error(core::ErrorKind::failed, "reused " + reused_);
    if (fault_ == "confess") throw core::Error(core::ErrorKind::failed, inheritance());
    if (fault_ == "chatter") std::puts(std::string(1 << 20, 'x').c_str());
    if (fault_ == "crash") {
      std::fputs("driver: assertion failed\n", stderr);
      std::signal(SIGSEGV, SIG_DFL);
      std::raise(SIGSEGV);
    }
    return real_->load(workload);
  }

  Timing submit(const Batch& batch) override {
    while (fault_ == "hang") pause();
    return real_->submit(batch);
  }

 private:
  std::unique_ptr<Gpu> real_;
  std::string fault_;
  Bytes reused_;
  std::vector<std::string> ahead_;
  std::size_t built_ = 0;
};

class FaultyPlatform final : public Platform {
 public:
  std::vector<core::Device> devices() override { return real_->devices(); }
  std::unique_ptr<Gpu> open(std::size_t index) override {
    return std::make_unique<FaultyGpu>(real_->open(index));
  }

 private:
  std::unique_ptr<Platform> real_ = load_vulkan();
};

}  // namespace
}  // namespace vkdyno::engine

int main(int argc, char** argv) {
  using namespace vkdyno::engine;
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  serve_platform(argc, argv, [] { return std::make_unique<FaultyPlatform>(); });
}
