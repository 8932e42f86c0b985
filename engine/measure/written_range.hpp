#pragma once

#include <string>
#include <vector>

#include "core/base/number_type.hpp"
#include "engine/gpu/workload.hpp"

namespace vkdyno::engine {

/// A number within each element of a buffer.
struct NumberField {
  std::uint32_t offset = 0;
  core::NumberType type = core::NumberType::u32;

  bool operator==(const NumberField&) const = default;
};

/// A range of elements that a user's kernel may write. The sides of a pair are compared by these.
struct WrittenRange {
  std::string name;
  Range range;
  std::uint32_t stride = 4;         ///< The bytes of one element.
  std::vector<NumberField> fields;  ///< Bytes that no field covers are padding.
  /// Its integers are floats that a UNORM, SNORM or sRGB format has rounded.
  bool normalized = false;

  /// A store of a whole structure counts its padding as written, and stores of its members do not.
  bool has_padding() const {
    std::uint32_t bytes = 0;
    for (const NumberField& field : fields) bytes += size_of(field.type);
    return bytes < stride;
  }
};

/// For two counts of written bytes, which are rounded where buffers are large.
constexpr bool falls_short(std::int64_t written, std::int64_t wanted) {
  return written < wanted - wanted / 100;
}

}  // namespace vkdyno::engine
