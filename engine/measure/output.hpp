#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "core/base/function_ref.hpp"
#include "engine/compiler/shader.hpp"
#include "engine/gpu/gpu.hpp"
#include "engine/measure/written_range.hpp"

namespace vkdyno::engine {

using Compile = std::function<Spirv(const Shader&)>;

/// As a float it is NaN, so it is within no tolerance of anything.
inline constexpr std::uint32_t poison = 0x7FDEAD01;

/// The buffers after a verified sample. The checks throw `failed`, with the index and both values.
class Output {
 public:
  /// A thorough one checks many more elements than it is asked to.
  Output(Gpu& gpu, const Compile& compile, WorkloadId id, std::mt19937_64& random, bool thorough)
      : gpu_(gpu), compile_(compile), workload_(id), random_(random), thorough_(thorough) {}

  /// Compares `count` of the range's words with the reference: the first, the last, and a random
  /// choice that differs from round to round.
  void expect_words(const Range& range, std::size_t count,
                    core::FunctionRef<std::uint32_t(std::uint32_t index)> reference);

  /// The same for floats, within an absolute tolerance.
  void expect_floats(const Range& range, std::size_t count, double tolerance,
                     core::FunctionRef<double(std::uint32_t index)> reference);

  /// The same for numbers of any kind, `width` bytes each (1, 2, 4 or 8), which `decode` reads.
  void expect_numbers(const Range& range, std::size_t count, double tolerance, std::size_t width,
                      core::FunctionRef<double(std::uint64_t bits)> decode,
                      core::FunctionRef<double(std::uint32_t index)> reference);

  /// Compares all of a range with the first bytes of `expected`, by the rule for the two sides of a
  /// pair: see engine/measure/output_diff.hpp. For an update in place, `original` is the buffer
  /// that keeps the first contents.
  void expect_close(const WrittenRange& written, const Buffer& expected,
                    std::optional<double> tolerance = {},
                    std::optional<std::uint32_t> original = {});

  /// Why a check that passed proves nothing. Empty if there is no such reason.
  const std::string& doubt() const { return doubt_; }

  /// All of the range's words.
  std::vector<std::uint32_t> words(const Range& range);

 private:
  struct Element {
    std::uint32_t index;
    std::uint64_t bits;
  };

  Bytes read(const std::vector<Range>& places);
  std::vector<Element> pick(const Range& range, std::size_t count, std::size_t width);

  Gpu& gpu_;
  const Compile& compile_;
  WorkloadId workload_;
  std::mt19937_64& random_;
  bool thorough_;
  std::string doubt_;
};

}  // namespace vkdyno::engine
