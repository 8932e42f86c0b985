// Driver builds that jobs can name. A build is a folder with ICD manifests, at its top or in
// share/vulkan/icd.d, and optionally a file `environment` of NAME=VALUE lines for its runners.
// A build for a newer system can bring its own C library, and then has that library's `ld.so` too.
#pragma once

#include <chrono>
#include <filesystem>
#include <future>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/model/worker.hpp"
#include "engine/engine.hpp"

namespace vkdyno::engine {

/// The setup whose runners can load that build and no other. An empty name changes nothing. Throws
/// `not_found` for an unknown name, and `unavailable` for a folder that is not a sound build.
Setup with_driver(Setup setup, const std::string& name);

/// The error, with the build's name before it if there is one.
core::Error driver_error(const std::string& name, const core::Error& error);

/// Follows the drivers folder, so that builds come and go without a restart.
class DriverWatch {
 public:
  explicit DriverWatch(Setup setup) : setup_(std::move(setup)) {}
  DriverWatch(const DriverWatch&) = delete;
  DriverWatch& operator=(const DriverWatch&) = delete;
  ~DriverWatch() { stop_.request_stop(); }

  /// Reads the folder, and starts a runner only for a build that is new or has changed. That would
  /// disturb a job, so it waits in the background until no device is in use; a later call has its
  /// answer. True when drivers() has changed.
  bool refresh();

  /// A new one has neither devices nor a problem until it has been tried.
  std::vector<core::InstalledDriver> drivers() const;

  /// What any of the builds offers, each device once.
  std::vector<core::Device> devices() const;

 private:
  struct Build {
    std::string stamp;
    std::chrono::steady_clock::time_point examined;
    std::vector<core::Device> devices;
    std::string problem;
    std::shared_future<std::vector<core::Device>> probe;  ///< Valid until it has been answered.
  };

  Build examine(const std::string& name, const std::filesystem::path& path) const;
  void start_probe(Build& build, const std::string& name) const;

  Setup setup_;
  std::stop_source stop_;
  std::map<std::string, Build> builds_;
};

}  // namespace vkdyno::engine
