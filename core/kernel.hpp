// The description of a user's own shaders: what to compile, bind, dispatch and expect. Its fields
// lie flat in a `Work`, and a description file holds the same ones.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/codec.hpp"

namespace vkdyno::core {

/// A number, or a formula over the parameters (engine/kernel/formula.hpp).
using Amount = Scalar;

/// Values by the name, or the number, that the shader gives them. A list fills a vector or array.
using Constants = std::map<std::string, std::vector<Amount>>;

enum class NumberType { f16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64 };
VKDYNO_ENUM_NAMES(NumberType, "f16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32",
                  "u64")

/// A run of numbers. At most one source is set.
struct Contents {
  std::optional<Amount> fill;
  std::vector<Amount> values;
  std::string file;

  bool operator==(const Contents&) const = default;

  bool given() const { return fill || !values.empty() || !file.empty(); }
};

struct BufferSpec : Contents {
  std::optional<NumberType> type;
  std::optional<Amount> count;
  std::optional<Amount> bytes;

  bool operator==(const BufferSpec&) const = default;
};

struct Expectation : Contents {
  std::string buffer;
  std::optional<Amount> first;
  std::optional<Amount> count;
  double tolerance = 0;
  double relative_tolerance = 0;

  bool operator==(const Expectation&) const = default;
};

/// One dispatch.
struct KernelStep {
  std::string shader;
  std::string entry;
  std::map<std::string, Scalar> defines;
  Constants spec;
  Constants push;
  std::map<std::string, std::vector<std::string>> bind;
  std::vector<Amount> groups;
  std::vector<Amount> invocations;
  std::optional<Amount> subgroup_size;
  std::optional<Amount> repeat;

  bool operator==(const KernelStep&) const = default;
};

/// Its own step fields are the only step, or else the defaults of `steps`.
struct Kernel : KernelStep {
  std::vector<KernelStep> steps;
  std::map<std::string, std::string> each;
  std::vector<std::string> skipped;
  std::vector<std::string> include_dirs;
  std::string target_env;
  std::vector<std::string> optimize;
  std::map<std::string, BufferSpec> buffers;
  Constants uniforms;
  std::map<std::string, Amount> work;
  std::vector<Expectation> expect;
  bool cold_cache = false;

  bool operator==(const Kernel&) const = default;

  /// Each with the defaults filled in.
  std::vector<KernelStep> all_steps() const;
};

void describe(Codec& codec, BufferSpec& buffer);
void describe(Codec& codec, Expectation& expectation);
void describe(Codec& codec, KernelStep& step);
void describe(Codec& codec, Kernel& kernel);

}  // namespace vkdyno::core
