#include "engine/vulkan/uploads.hpp"

#include <algorithm>
#include <mutex>

#include "core/base/parallel.hpp"

namespace vkdyno::engine {
namespace {

/// What one submission copies on the device. It keeps clear of any watchdog.
constexpr std::uint64_t largest_part = 128U << 20U;
/// A smaller file is read about as soon as a copy of it is allocated.
constexpr std::uint64_t least_kept = 4U << 20U;

}  // namespace

void Uploads::make_room(std::uint64_t bytes) {
  while (!copies_.empty() && allocated_bytes(allocator_) + bytes > budget_) copies_.pop_back();
}

bool Uploads::drop_copies() {
  return !std::exchange(copies_, {}).empty();
}

void Uploads::fill(const DeviceBuffer& buffer, const Buffer& contents) {
  if (const auto& file = contents.file) {
    fill(buffer, *file, std::min((file->size() + 3) / 4 * 4, contents.size));
  }
  if (contents.data.empty()) return;
  const DeviceBuffer staging(allocator_, contents.data.size(), Memory::host);
  staging.write(contents.data);
  copy(staging, buffer, {0, 0, contents.data.size()});
}

void Uploads::fill(const DeviceBuffer& buffer, const core::File& file, std::uint64_t size) {
  if (size < least_kept || file.place() != core::File::Place::disk) {
    read(buffer, file, size);
    return;
  }
  const core::FileOnDisk& wanted = file.on_disk();
  const auto kept = std::ranges::find_if(copies_, [&](const FileCopy& one) {
    return one.file.path == wanted.path && one.file.size == wanted.size &&
           one.file.modified_ns == wanted.modified_ns && one.size >= size;
  });
  if (kept == copies_.end()) {
    read(buffer, file, size);
    keep(buffer, wanted, size);
  } else {
    copies_.splice(copies_.begin(), copies_, kept);
    copy_whole(kept->buffer, buffer, size);
  }
}

/// One core reads a file several times slower than the bus takes it. So several each fill their own
/// slot of the staging buffer, and take turns to send it.
void Uploads::read(const DeviceBuffer& buffer, const core::File& file, std::uint64_t size) {
  constexpr std::uint64_t slot_bytes = 4U << 20U;
  constexpr std::size_t slots = 8;
  if (!staging_) staging_.emplace(allocator_, slots * slot_bytes, Memory::host);
  std::mutex turn;
  const auto send = [&](std::size_t piece, std::size_t slot) {
    const std::uint64_t at = piece * slot_bytes;
    const vk::BufferCopy region{slot * slot_bytes, at, std::min(slot_bytes, size - at)};
    staging_->fill(region.srcOffset, region.size, [&](std::span<char> to) { file.read(at, to); });
    const std::scoped_lock lock(turn);
    copy(*staging_, buffer, region);
  };
  core::share_out((size + slot_bytes - 1) / slot_bytes, slots, send);
}

void Uploads::keep(const DeviceBuffer& buffer, const core::FileOnDisk& file, std::uint64_t size) {
  make_room(size);
  if (allocated_bytes(allocator_) + size > budget_) return;
  try {
    copies_.emplace_front(file, size, allocator_);
  } catch (const OutOfMemory&) {
    // Other programs hold the rest of the device's memory.
    budget_ = 0;
    return;
  }
  copy_whole(buffer, copies_.front().buffer, size);
}

void Uploads::copy(const DeviceBuffer& from, const DeviceBuffer& to, const vk::BufferCopy& region) {
  queue_.execute([&] { queue_.commands().copyBuffer(from.handle(), to.handle(), region); });
}

void Uploads::copy_whole(const DeviceBuffer& from, const DeviceBuffer& to, std::uint64_t size) {
  for (std::uint64_t done = 0; done < size; done += largest_part) {
    copy(from, to, {done, done, std::min(largest_part, size - done)});
  }
}

}  // namespace vkdyno::engine
