// Work for a device, as plain data. Whatever is measured takes this form, so runners know nothing
// of benchmarks. Buffers, images, samplers and programs are named by their index in the workload.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/os/file.hpp"
#include "engine/gpu/image.hpp"

namespace vkdyno::engine {

using Bytes = std::string;
using Spirv = std::vector<std::uint32_t>;

template <class T>
  requires std::is_trivially_copyable_v<T>
Bytes bytes_of(const T& value) {
  return Bytes(reinterpret_cast<const char*>(&value), sizeof value);
}

enum class Memory { device, host };

/// Names a loaded workload.
using WorkloadId = std::uint32_t;

/// A buffer of a workload that is loaded.
struct BufferOf {
  WorkloadId workload = 0;
  std::uint32_t buffer = 0;
};

/// The device address of a buffer's byte. Only the runner knows it, and writes its 8 bytes `at` an
/// offset of another buffer or of the push constants.
struct Address {
  std::uint64_t at = 0;
  std::uint32_t buffer = 0;
  std::uint64_t offset = 0;
};

struct Buffer {
  std::uint64_t size = 0;
  Memory memory = Memory::device;
  Bytes data;  ///< Its first bytes. The rest are undefined until a command writes them.
  /// In place of memory of its own. That memory stays until all who use it are unloaded.
  std::optional<BufferOf> borrowed;
  /// More first bytes, which the runner reads from disk itself, with zeros up to a whole word.
  /// `data` is written over their start.
  std::optional<core::File> file;
  std::vector<Address> addresses;  ///< Written over its first bytes, unless it is borrowed.
};

struct Range {
  std::uint32_t buffer = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  bool overlaps(const Range& other) const {
    return buffer == other.buffer && offset < other.offset + other.size &&
           other.offset < offset + size;
  }
};

/// In the order of VkDescriptorType.
enum class Descriptor {
  sampler,
  combined_image_sampler,
  sampled_image,
  storage_image,
  uniform_texel_buffer,
  storage_texel_buffer,
  uniform_buffer,
  storage_buffer,
  dynamic_uniform_buffer,
  dynamic_storage_buffer,
};

/// The lists that its type needs have one length. More than one element make a descriptor array.
struct Binding {
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  Descriptor type = Descriptor::storage_buffer;
  std::vector<Range> elements;  ///< Of every kind of buffer.
  std::vector<std::uint32_t> dynamic_offsets;
  std::vector<std::string> texel_formats;  ///< See Image::format.
  std::vector<Level> images;
  std::vector<std::uint32_t> samplers;

  std::size_t count() const { return std::max({elements.size(), images.size(), samplers.size()}); }
};

/// What an access out of bounds does. All but the first need the feature `pipelineRobustness`.
enum class Robustness {
  none,
  basic,   ///< As with robustBufferAccess or robustImageAccess.
  strict,  ///< As with robustBufferAccess2 or robustImageAccess2.
};

/// A compute pipeline, with what is bound to it.
struct Program {
  std::string name;
  Spirv code;
  std::string entry = "main";
  std::map<std::uint32_t, Bytes> specialization;
  std::vector<Binding> bindings;
  std::uint32_t subgroup_size = 0;  ///< Zero leaves it to the driver.
  bool full_subgroups = false;
  bool varying_subgroups = false;
  Robustness robust_buffers = Robustness::none;
  Robustness robust_images = Robustness::none;
};

struct Workload {
  std::vector<Buffer> buffers;
  std::vector<Program> programs;
  std::vector<Image> images;
  std::vector<ImageSampler> samplers;
};

struct Dispatch {
  std::uint32_t program = 0;
  std::array<std::uint32_t, 3> groups{1, 1, 1};
  Bytes push;
  std::vector<Address> addresses;  ///< In the push constants.
  std::optional<Range> indirect;   ///< Holds three counts, which take the place of `groups`.
};

struct Fill {
  Range range;
  std::uint32_t word = 0;
};

struct Copy {
  Range from;
  Range to;
};

/// The buffer holds the level's texels tightly packed, by layer, slice and row. Of a depth and
/// stencil format it holds the depth. Multisampled images cannot be copied.
struct CopyToImage {
  Range from;
  Level to;
};

struct CopyFromImage {
  Level from;
  Range to;
};

/// Each command sees all that earlier ones wrote.
using GpuCommand = std::variant<Dispatch, Fill, Copy, CopyToImage, CopyFromImage>;
using GpuCommands = std::vector<GpuCommand>;

inline std::vector<Dispatch> dispatches_in(GpuCommands commands) {
  std::vector<Dispatch> all;
  for (GpuCommand& command : commands) {
    if (auto* dispatch = std::get_if<Dispatch>(&command)) all.push_back(std::move(*dispatch));
  }
  return all;
}

}  // namespace vkdyno::engine
