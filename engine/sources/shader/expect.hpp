#pragma once

#include <memory>

#include "engine/measure/output.hpp"
#include "engine/sources/shader/resources.hpp"

namespace vkdyno::engine {

/// The first contents of each buffer of a kernel.
using FirstContents = std::shared_ptr<const std::vector<Pattern>>;

/// One expectation of a description.
class ExpectedOutput {
 public:
  /// Gives a range of the buffer. Its offset and its size are whole words.
  using Read = core::FunctionRef<Bytes(const Range&)>;

  ExpectedOutput(Context& context, const core::Expectation& expectation,
                 const KernelResources& resources, const FirstContents& contents);

  std::uint32_t buffer() const { return buffer_; }
  std::uint64_t covered_bytes() const;

  /// The first call compares all of its numbers, and later ones some from each end. Throws
  /// `failed`, with the index and both values.
  void verify(Output& output);

  /// The first number that is wrong. Numbers that need only be close are compared exactly here.
  std::optional<std::string> mismatch(Read read) const;
  bool needs_only_be_close() const { return close_; }

  /// The kernel updates the buffer in place, and this other one keeps its first contents.
  void set_original(std::uint32_t buffer) { original_ = buffer; }

 private:
  /// A run of numbers, from one index to another.
  struct Part {
    std::string name;
    Numbers numbers;
    std::uint64_t first = 0;
    std::uint64_t end = 0;
    Buffer expected;  ///< Its bytes, where they need only be close.

    /// From the first byte of one number to the last of another.
    Range bytes(std::uint32_t buffer, std::uint64_t from, std::uint64_t to) const;
    /// The whole words that hold those bytes.
    Range words(std::uint32_t buffer, std::uint64_t from, std::uint64_t to) const;
  };

  void expect_numbers(Context& context, const core::Expectation& expectation,
                      const KernelResources& resources, const FirstContents& contents);
  bool expect_written_ranges(Context& context, const core::Expectation& expectation,
                             const ShaderBuffer& buffer);
  void use_file(const core::File& file, std::uint64_t start);
  void prepare_close(Context& context, Part& part) const;
  /// `actual` has the part's words() for these numbers.
  std::optional<std::string> mismatch(const Bytes& actual, const Part& part, std::uint64_t from,
                                      std::uint64_t to) const;

  std::uint32_t buffer_;
  double tolerance_;
  double relative_tolerance_;
  bool close_;
  bool normalized_ = false;  ///< See WrittenRange.
  Generate expected_;
  std::optional<core::File> file_;
  std::uint64_t file_start_ = 0;  ///< In the buffer.
  std::vector<Part> parts_;
  std::optional<std::uint32_t> original_;
  bool seen_all_ = false;
};

}  // namespace vkdyno::engine
