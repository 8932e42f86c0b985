// The types of a cooperative matrix's elements: their GLSL names, what they need of a device, and
// their bits.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "engine/benchmarks/benchmark.hpp"

namespace vkdyno::engine {

struct Component {
  std::string_view name;  ///< As in MatrixShape.
  std::string_view glsl;
  std::uint32_t bytes = 0;
  int fraction_bits = 0;     ///< Zero for integers.
  std::string_view feature;  ///< Empty if it needs none.

  bool is_float() const { return fraction_bits > 0; }
  bool is_signed() const { return !name.starts_with('u'); }

  /// An integer wraps. A float is cut to the type's precision, and is zero below its normal range.
  std::uint64_t encode(double value) const {
    if (!is_float()) {
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(value)) & (2 * sign_bit() - 1);
    }
    if (value == 0 || std::ilogb(value) + bias() < 1) return 0;
    const int exponent = std::ilogb(value);
    const double fraction = std::ldexp(std::abs(value), -exponent) - 1;
    return (value < 0 ? sign_bit() : 0) |
           static_cast<std::uint64_t>(exponent + bias()) << fraction_bits |
           static_cast<std::uint64_t>(std::ldexp(fraction, fraction_bits));
  }

  /// Infinities and NaNs come out as numbers above the type's range, which no reference equals.
  double decode(std::uint64_t bits) const {
    const bool negative = is_signed() && (bits & sign_bit()) != 0;
    if (!is_float()) {
      return negative ? -static_cast<double>(sign_bit() - (bits ^ sign_bit()))
                      : static_cast<double>(bits);
    }
    const auto exponent = static_cast<int>((bits & (sign_bit() - 1)) >> fraction_bits);
    const auto fraction = static_cast<double>(bits % (std::uint64_t{1} << fraction_bits));
    const double significand = (exponent > 0 ? 1 : 0) + std::ldexp(fraction, -fraction_bits);
    return std::ldexp(negative ? -significand : significand, std::max(exponent, 1) - bias());
  }

  /// What the type makes of the value.
  double held(double value) const { return decode(encode(value)); }

  Bytes pack(const std::vector<double>& values) const {
    Bytes packed;
    for (const double value : values) packed.append(bytes_of(encode(value)), 0, bytes);
    return packed;
  }

  /// See Output::expect_numbers().
  void expect(Output& output, const Range& range, std::size_t count, double tolerance,
              core::FunctionRef<double(std::uint32_t index)> reference) const {
    output.expect_numbers(
        range, count, tolerance, bytes, [&](std::uint64_t bits) { return decode(bits); },
        reference);
  }

 private:
  std::uint64_t sign_bit() const { return std::uint64_t{1} << (8 * bytes - 1); }
  int bias() const { return (1 << (8 * static_cast<int>(bytes) - 2 - fraction_bits)) - 1; }
};

inline constexpr auto components = std::to_array<Component>({
    {"f16", "float16_t", 2, 10},
    {"bf16", "bfloat16_t", 2, 7, "shaderBFloat16CooperativeMatrix"},
    {"f32", "float32_t", 4, 23},
    {"f64", "float64_t", 8, 52, "shaderFloat64"},
    {"e4m3", "floate4m3_t", 1, 3, "shaderFloat8CooperativeMatrix"},
    {"e5m2", "floate5m2_t", 1, 2, "shaderFloat8CooperativeMatrix"},
    {"i8", "int8_t", 1, 0, "shaderInt8"},
    {"u8", "uint8_t", 1, 0, "shaderInt8"},
    {"i16", "int16_t", 2, 0, "shaderInt16"},
    {"u16", "uint16_t", 2, 0, "shaderInt16"},
    {"i32", "int32_t", 4},
    {"u32", "uint32_t", 4},
    {"i64", "int64_t", 8, 0, "shaderInt64"},
    {"u64", "uint64_t", 8, 0, "shaderInt64"},
});

inline const Component& component(std::string_view name) {
  return *std::ranges::find(components, name, &Component::name);
}

/// Makes `macro` the type's name in a shader that includes matrix.glsl.
inline void define_component(const Builder& builder, Defines& defines, const std::string& macro,
                             const Component& type) {
  if (!type.feature.empty()) builder.require(std::string(type.feature));
  defines[macro] = type.glsl;
  defines["USES_" + std::string(type.name)] = "1";
}

inline void define_numbers(Defines& defines, const std::map<std::string, std::uint32_t>& numbers) {
  for (const auto& [macro, number] : numbers) defines[macro] = std::to_string(number);
}

/// The multiply-adds in one product.
inline std::uint32_t volume(const MatrixShape& shape) {
  return shape.m * shape.n * shape.k;
}

inline void require_matrices(const Builder& builder) {
  for (const char* feature :
       {"cooperativeMatrix", "vulkanMemoryModel", "shaderFloat16", "computeFullSubgroups"}) {
    builder.require(feature);
  }
}

/// As many subgroups as are wanted, or as fit in a workgroup.
inline std::uint32_t fitting_subgroups(const DeviceInfo& device, std::uint32_t wanted) {
  return std::min(
      wanted, device.max_workgroup_size / static_cast<std::uint32_t>(device.device.subgroup_size));
}

/// A program whose workgroups are `subgroups` full ones, as cooperative matrices need.
inline std::uint32_t matrix_program(Builder& builder, const std::string& file,
                                    const std::vector<Range>& buffers, Defines defines,
                                    std::uint32_t subgroups) {
  const std::uint32_t size =
      subgroups * static_cast<std::uint32_t>(builder.device().device.subgroup_size);
  builder.require_workgroup_size(size);
  defines["SUBGROUPS"] = std::to_string(subgroups);
  defines["GROUP_SIZE"] = std::to_string(size);
  const auto program = builder.program(file, buffers, defines);
  builder.plan.workload.programs[program].full_subgroups = true;
  return program;
}

inline Range buffer_of(Builder& builder, Bytes data) {
  const Range range = builder.buffer(data.size());
  builder.plan.workload.buffers[range.buffer].data = std::move(data);
  return range;
}

}  // namespace vkdyno::engine
