#pragma once

#include <deque>
#include <future>
#include <thread>

#include "engine/vulkan/pipeline.hpp"

namespace vkdyno::engine {

/// Builds programs on other threads. See Gpu::precompile().
class BackgroundBuilds {
 public:
  /// The device must outlive it.
  BackgroundBuilds(const vk::raii::Device& device, std::vector<Program> programs,
                   Resources resources, std::uint32_t push_bytes);

  /// See Gpu::precompiled().
  std::vector<Bytes> take();

 private:
  Bytes cache_of(const Program& program) const;

  const vk::raii::Device& device_;
  std::vector<Program> programs_;
  Resources resources_;
  std::uint32_t push_bytes_;
  std::vector<std::promise<Bytes>> promises_;
  std::deque<std::future<Bytes>> caches_;
  std::jthread thread_;
};

}  // namespace vkdyno::engine
