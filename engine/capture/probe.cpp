#include "engine/capture/probe.hpp"

#include <algorithm>
#include <cstring>
#include <format>
#include <utility>

#include "core/base/units.hpp"
#include "engine/capture/descriptor_buffers.hpp"
#include "engine/capture/spool.hpp"

namespace vkdyno::engine::capture {
namespace {

/// Each probe has an allocation of host memory, and the program must not run out of either.
constexpr std::uint64_t max_live_probes = 1024;
constexpr std::uint64_t max_live_bytes = std::uint64_t{8} << 30U;
std::atomic<std::uint64_t> live_probes;
std::atomic<std::uint64_t> live_bytes;

void require(VkResult result) {
  if (result != VK_SUCCESS) throw Unrecordable("there was no memory to copy its data to");
}

/// The host reads every byte, which is very slow from memory that it does not cache.
std::uint32_t staging_type(const Device& device, std::uint32_t allowed) {
  constexpr VkMemoryPropertyFlags readable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const auto wanted : {readable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, readable}) {
    for (std::uint32_t i = 0; i < device.memory_properties.memoryTypeCount; ++i) {
      const VkMemoryPropertyFlags flags = device.memory_properties.memoryTypes[i].propertyFlags;
      if ((allowed >> i & 1U) != 0 && (flags & wanted) == wanted) return i;
    }
  }
  throw Unrecordable("the device has no memory that the host can read");
}

/// Orders everything before it against everything after it.
void full_barrier(const Device& device, VkCommandBuffer commands,
                  std::span<const VkImageMemoryBarrier> transitions = {}) {
  constexpr VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                   .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                   .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                    VK_ACCESS_MEMORY_WRITE_BIT |
                                                    VK_ACCESS_HOST_READ_BIT};
  device.next.vkCmdPipelineBarrier(
      commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
      VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, nullptr,
      static_cast<std::uint32_t>(transitions.size()), transitions.data());
}

void transition(const Device& device, VkCommandBuffer commands, const ImageView& view,
                VkImageLayout from, VkImageLayout to) {
  VkImageMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .oldLayout = from,
      .newLayout = to,
      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .image = view.image->handle,
      .subresourceRange = view.range};
  // Planes that share their memory also share their layout.
  if ((view.image->info.flags & VK_IMAGE_CREATE_DISJOINT_BIT) == 0) {
    barrier.subresourceRange.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT;
  }
  full_barrier(device, commands, {&barrier, 1});
}

void copy_image(const Device& device, VkCommandBuffer commands, const ImageRegion& region,
                VkBuffer to, VkDeviceSize offset) {
  const ImageView& view = *region.view;
  std::vector<VkBufferImageCopy> levels;
  for (std::uint32_t level = 0; level < view.shape.mip_levels; ++level) {
    const auto [width, height, depth] = view.shape.extent_at(level);
    levels.push_back({.bufferOffset = offset,
                      .imageSubresource = {view.range.aspectMask, view.range.baseMipLevel + level,
                                           view.range.baseArrayLayer, view.range.layerCount},
                      .imageExtent = {width, height, depth}});
    offset += std::uint64_t{width} * height * depth * view.shape.layers * view.texel_bytes;
  }
  const bool stays = region.layout == VK_IMAGE_LAYOUT_GENERAL;
  const VkImageLayout layout = stays ? region.layout : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  if (!stays) transition(device, commands, view, region.layout, layout);
  device.next.vkCmdCopyImageToBuffer(commands, view.image->handle, layout, to,
                                     view.shape.mip_levels, levels.data());
  if (!stays) transition(device, commands, view, layout, region.layout);
}

}  // namespace

std::unique_ptr<Probe> Probe::make(const DispatchCall& call, Case& of) {
  if (!of.claim()) return nullptr;
  std::unique_ptr<Probe> probe(new Probe(call.device, of));
  try {
    probe->snapshot_ = plan_snapshot(call);
    if (!probe->reserve()) return nullptr;
    probe->allocate();
    return probe;
  } catch (const std::exception& error) {
    of.fail(error.what());
    return nullptr;
  }
}

bool Probe::reserve() {
  const std::uint64_t bytes = snapshot_.staging_bytes + snapshot_.kernel->code().size();
  if (live_probes >= max_live_probes || (live_probes > 0 && live_bytes + bytes > max_live_bytes)) {
    case_.postpone("too many other new dispatches were waiting to run", 0);
    return false;
  }
  if (!Spool::of_process()->reserve(bytes)) {
    case_.postpone(std::format("it needs up to {}, more than --max-bytes or the disk leaves",
                               core::format_quantity(static_cast<double>(bytes), "B")),
                   bytes);
    return false;
  }
  reserved_bytes_ = live_bytes_ = bytes;
  ++live_probes;
  live_bytes += bytes;
  return true;
}

void Probe::allocate() {
  const NextFunctions& next = device_.next;
  VkDevice device = device_.handle;
  const VkBufferCreateInfo buffer{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = std::max<std::uint64_t>(snapshot_.staging_bytes, 4),
                                  .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  require(next.vkCreateBuffer(device, &buffer, nullptr, &staging_));
  VkMemoryRequirements needs{};
  next.vkGetBufferMemoryRequirements(device, staging_, &needs);
  const VkMemoryAllocateInfo memory{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .allocationSize = needs.size,
                                    .memoryTypeIndex = staging_type(device_, needs.memoryTypeBits)};
  require(next.vkAllocateMemory(device, &memory, nullptr, &memory_));
  require(next.vkBindBufferMemory(device, staging_, memory_, 0));
  void* mapped = nullptr;
  require(next.vkMapMemory(device, memory_, 0, VK_WHOLE_SIZE, 0, &mapped));
  mapped_ = static_cast<char*>(mapped);
  const VkEventCreateInfo event{.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
  require(next.vkCreateEvent(device, &event, nullptr, &done_));
  for (const BufferRegion& region : snapshot_.buffers) {
    for (const std::uint64_t start : {region.before, region.after.value_or(region.before)}) {
      std::memset(mapped_ + start, 0, region.span.begin - region.origin());
    }
  }
}

Probe::~Probe() {
  if (awaited_) case_.fail("the device did not finish it");
  device_.next.vkDestroyEvent(device_.handle, done_, nullptr);
  device_.next.vkDestroyBuffer(device_.handle, staging_, nullptr);
  device_.next.vkFreeMemory(device_.handle, memory_, nullptr);
  Spool::of_process()->release(reserved_bytes_);
  if (live_bytes_ > 0) {
    --live_probes;
    live_bytes -= live_bytes_;
  }
  case_.release();
}

void Probe::record_copies(VkCommandBuffer commands, bool after) const {
  full_barrier(device_, commands);
  for (const BufferRegion& region : snapshot_.buffers) {
    if (!region.buffer || (after && !region.after)) continue;
    const std::uint64_t start = after ? *region.after : region.before;
    const VkBufferCopy copy{region.span.begin, start + region.span.begin - region.origin(),
                            region.span.size()};
    device_.next.vkCmdCopyBuffer(commands, region.buffer->handle, staging_, 1, &copy);
  }
  for (const ImageRegion& region : snapshot_.images) {
    if (after && !region.after) continue;
    copy_image(device_, commands, region, staging_, after ? *region.after : region.before);
  }
  full_barrier(device_, commands);
}

void Probe::record_before(VkCommandBuffer commands) const {
  record_copies(commands, false);
}

void Probe::record_after(VkCommandBuffer commands) const {
  record_copies(commands, true);
  device_.next.vkCmdSetEvent(commands, done_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

void Probe::note_submitted() {
  awaited_ = std::ranges::all_of(snapshot_.late_bindings, [&](const LateBinding& late) {
    const DescriptorSet& set = *late.bound.set;
    const auto lock = set.lock();
    if (late.bound.address != 0) read_from_buffer(device_, late.bound, late.used);
    return set.binding(late.index) == late.recorded;
  });
  if (awaited_) {
    case_.note_submitted();
  } else {
    case_.fail("its descriptors were updated after the dispatch was recorded");
  }
}

void Probe::save_if_done() {
  if (!awaited_ || device_.next.vkGetEventStatus(device_.handle, done_) != VK_EVENT_SET) return;
  awaited_ = false;
  if (case_.is_settled() && case_.is_saved()) return;
  try {
    case_.save(save_snapshot(snapshot_, mapped_));
  } catch (const std::exception& error) {
    case_.fail(error.what());
  }
  Spool::of_process()->release(std::exchange(reserved_bytes_, 0));
}

}  // namespace vkdyno::engine::capture
