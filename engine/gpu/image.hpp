// Images and samplers, as plain data.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "core/work/sampler_modes.hpp"

namespace vkdyno::engine {

/// Optimally tiled, in device memory, and all zero when loaded.
struct Image {
  std::string format;  ///< As in Vulkan, without the prefix: "R8G8B8A8_UNORM".
  std::uint32_t dimensions = 2;
  std::array<std::uint32_t, 3> extent{1, 1, 1};
  std::uint32_t mip_levels = 1;
  std::uint32_t layers = 1;  ///< More than one make an array image.
  std::uint32_t samples = 1;
  bool arrayed = false;  ///< It is an array image even with one layer, or of one cube.
  bool cube = false;     ///< Each six layers are the faces of a cube.

  std::array<std::uint32_t, 3> extent_at(std::uint32_t level) const {
    const auto shrunk = [&](std::size_t axis) { return std::max(extent[axis] >> level, 1U); };
    return {shrunk(0), shrunk(1), shrunk(2)};
  }
};

/// All layers of one mip level. A shader that samples it sees the smaller levels too.
struct Level {
  std::uint32_t image = 0;
  std::uint32_t mip = 0;
};

using core::AddressMode;
using core::BorderColor;
using core::CompareOp;
using core::Filter;

struct ImageSampler {
  Filter mag_filter = Filter::nearest;
  Filter min_filter = Filter::nearest;
  Filter mip_filter = Filter::nearest;
  std::array<AddressMode, 3> address{};
  BorderColor border = BorderColor::float_transparent_black;
  float min_lod = 0;
  float max_lod = 1;
  bool normalized = true;
  std::optional<CompareOp> compare;

  bool operator==(const ImageSampler&) const = default;
};

}  // namespace vkdyno::engine
