#include "engine/vulkan/queue.hpp"

#include <thread>

#include "core/base/error.hpp"

namespace vkdyno::engine {
namespace {

using Stage = vk::PipelineStageFlagBits;
using Access = vk::AccessFlagBits;

core::Error lost_device() {
  return {core::ErrorKind::failed, "the device was lost"};
}

}  // namespace

Queue::Queue(const vk::raii::Device& device, std::uint32_t family, const Allocator& allocator,
             const DeviceInfo& info, Messages& messages)
    : device_(device),
      info_(info),
      messages_(messages),
      queue_(device.getQueue(family, 0)),
      pool_(device.createCommandPool({.queueFamilyIndex = family})),
      commands_(std::move(
          device.allocateCommandBuffers({.commandPool = pool_, .commandBufferCount = 1})[0])),
      fence_(device.createFence({})),
      receipt_(allocator, sizeof submissions_, Memory::host) {
  receipt_.write(bytes_of(submissions_));
}

void Queue::barrier(const BarrierScope& earlier, const BarrierScope& later) const {
  commands_.pipelineBarrier(
      earlier.stages, later.stages, {},
      vk::MemoryBarrier{.srcAccessMask = earlier.writes, .dstAccessMask = later.accesses}, {}, {});
}

core::Seconds Queue::execute(core::FunctionRef<void()> record) {
  if (info_.device.no_op) return {};
  const core::Seconds elapsed = submit_and_wait([&] {
    record();
    barrier();
    commands_.fillBuffer(receipt_.handle(), 0, sizeof submissions_, ++submissions_);
    barrier(every_command, {.stages = Stage::eHost, .accesses = Access::eHostRead});
  });
  // A wait on a lost device may succeed, and leave the last submission's timestamps in place.
  if (receipt_.read(sizeof submissions_) != bytes_of(submissions_)) throw lost_device();
  return elapsed;
}

core::Seconds Queue::submit_and_wait(core::FunctionRef<void()> record, bool poll) try {
  commands_.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  record();
  commands_.end();
  messages_.require_valid();

  submitted_at_ = std::chrono::steady_clock::now();
  queue_.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*commands_}, fence_);
  const vk::Result waited =
      poll ? poll_fence() : device_.waitForFences(*fence_, vk::True, UINT64_MAX);
  const core::Seconds elapsed = std::chrono::steady_clock::now() - submitted_at_;

  if (waited != vk::Result::eSuccess) throw lost_device();
  device_.resetFences(*fence_);
  pool_.reset();
  messages_.require_valid();
  return elapsed;
} catch (const vk::DeviceLostError&) {
  throw lost_device();
}

vk::Result Queue::poll_fence() const {
  for (;;) {
    if (const vk::Result status = fence_.getStatus(); status != vk::Result::eNotReady) {
      return status;
    }
    // A CPU device may need this core.
    if (info_.is_cpu()) std::this_thread::yield();
  }
}

}  // namespace vkdyno::engine
