#include "engine/measure/output.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <format>
#include <set>

#include "core/base/error.hpp"
#include "engine/measure/output_diff.hpp"

namespace vkdyno::engine {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint32_t);

[[noreturn]] void reject(std::uint32_t index, std::uint64_t bits, const std::string& difference) {
  throw core::Error(core::ErrorKind::failed,
                    std::format("wrong output: element {} {}", index,
                                bits == poison ? "was never written" : difference));
}

}  // namespace

Bytes Output::read(const std::vector<Range>& places) {
  return gpu_.read(workload_, places);
}

std::vector<std::uint32_t> Output::words(const Range& range) {
  const Bytes bytes = read({range});
  std::vector<std::uint32_t> words(bytes.size() / word_bytes);
  std::memcpy(words.data(), bytes.data(), words.size() * word_bytes);
  return words;
}

std::vector<Output::Element> Output::pick(const Range& range, std::size_t count,
                                          std::size_t width) {
  const auto total = static_cast<std::uint32_t>(range.size / width);
  const std::size_t wanted = std::min<std::size_t>(thorough_ ? 16 * count : count, total);
  std::set<std::uint32_t> indices{0, total - 1};
  std::uniform_int_distribution<std::uint32_t> any(0, total - 1);
  while (indices.size() < wanted) indices.insert(any(random_));

  std::vector<Range> places;
  for (const std::uint32_t index : indices) {
    places.push_back({range.buffer, range.offset + index * width, width});
  }
  const Bytes bytes = read(places);
  std::vector<Element> picked;
  for (const std::uint32_t index : indices) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[picked.size() * width], width);
    picked.push_back({index, bits});
  }
  return picked;
}

void Output::expect_words(const Range& range, std::size_t count,
                          core::FunctionRef<std::uint32_t(std::uint32_t)> reference) {
  for (const auto [index, bits] : pick(range, count, word_bytes)) {
    const std::uint32_t expected = reference(index);
    if (bits != expected) reject(index, bits, std::format("is {}, not {}", bits, expected));
  }
}

void Output::expect_floats(const Range& range, std::size_t count, double tolerance,
                           core::FunctionRef<double(std::uint32_t)> reference) {
  const auto decode = [](std::uint64_t bits) {
    return double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))};
  };
  expect_numbers(range, count, tolerance, word_bytes, decode, reference);
}

void Output::expect_numbers(const Range& range, std::size_t count, double tolerance,
                            std::size_t width, core::FunctionRef<double(std::uint64_t)> decode,
                            core::FunctionRef<double(std::uint32_t)> reference) {
  for (const auto [index, bits] : pick(range, count, width)) {
    const double expected = reference(index);
    const double actual = decode(bits);
    if (std::abs(actual - expected) <= tolerance) continue;
    reject(index, bits,
           std::format("is {:.10g}, not {:.10g} ± {:.2g}", actual, expected, tolerance));
  }
}

void Output::expect_close(const WrittenRange& written, const Buffer& expected,
                          std::optional<double> tolerance, std::optional<std::uint32_t> original) {
  LoadedOutput reference{&gpu_, gpu_.load({.buffers = {expected}}), written};
  reference.written.range = {0, 0, written.range.size};
  OutputPair pair{reference, {&gpu_, workload_, written}, original.has_value()};
  if (original) {
    OutputPair update = pair;
    update.actual.written.range.buffer = *original;
    pair.change = OutputDiff({update}, compile_, {}).finish().largest;
  }
  OutputDiff diff({pair}, compile_, {tolerance});
  diff.find_typical_sizes(OutputDiff::Among::all);
  const Differences found = diff.finish();
  gpu_.unload(reference.workload);
  if (found.faint_update) doubt_ = describe_faint_update(*found.faint_update, "the expectation");
  const std::vector<Mismatch>& mismatches = found.mismatches;
  if (mismatches.empty()) return;
  throw core::Error(
      core::ErrorKind::failed,
      "wrong output: " + describe_mismatch(mismatches[0], "the expectation", "this run"));
}

}  // namespace vkdyno::engine
