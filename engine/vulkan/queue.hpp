// The one queue of a device. Each submission is waited for, so one command buffer serves them all.
#pragma once

#include <chrono>

#include "core/base/function_ref.hpp"
#include "engine/gpu/device_info.hpp"
#include "engine/vulkan/messages.hpp"
#include "engine/vulkan/resources.hpp"

namespace vkdyno::engine {

/// What a command does to memory.
struct BarrierScope {
  vk::PipelineStageFlags stages;
  vk::AccessFlags writes;
  vk::AccessFlags accesses;  ///< Its reads and its writes.
};

inline constexpr BarrierScope every_command{
    vk::PipelineStageFlagBits::eAllCommands, vk::AccessFlagBits::eMemoryWrite,
    vk::AccessFlagBits::eMemoryRead | vk::AccessFlagBits::eMemoryWrite};

class Queue {
 public:
  /// The arguments must outlive it.
  Queue(const vk::raii::Device& device, std::uint32_t family, const Allocator& allocator,
        const DeviceInfo& info, Messages& messages);

  /// For the callbacks of execute() and submit_and_wait() to record into.
  const vk::raii::CommandBuffer& commands() const { return commands_; }
  /// Records that later commands see all that earlier ones wrote. Such barriers form a chain, so
  /// each need only name its two neighbours.
  void barrier(const BarrierScope& earlier = every_command,
               const BarrierScope& later = every_command) const;

  /// Returns the host's time from submission to fence. The engine enforces the deadline.
  core::Seconds submit_and_wait(core::FunctionRef<void()> record, bool poll = false);
  /// The same, with a barrier at the end and proof that the device ran the commands.
  core::Seconds execute(core::FunctionRef<void()> record);

  std::chrono::steady_clock::time_point last_submitted_at() const { return submitted_at_; }

 private:
  vk::Result poll_fence() const;

  const vk::raii::Device& device_;
  const DeviceInfo& info_;
  Messages& messages_;
  vk::raii::Queue queue_;
  vk::raii::CommandPool pool_;
  vk::raii::CommandBuffer commands_;
  vk::raii::Fence fence_;
  std::uint32_t submissions_ = 0;
  DeviceBuffer receipt_;  ///< Each submission ends by writing its number here.
  std::chrono::steady_clock::time_point submitted_at_;
};

}  // namespace vkdyno::engine
