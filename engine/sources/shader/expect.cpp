#include "engine/sources/shader/expect.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <format>
#include <future>
#include <thread>
#include <utility>

#include "core/base/error.hpp"
#include "engine/sources/shader/npy.hpp"

namespace vkdyno::engine {
namespace {

std::uint32_t target_of(const core::Expectation& expectation,
                        const KernelResources& resources) try {
  return resources.buffer_named(expectation.buffer + expectation.image);
} catch (const core::Error& error) {
  refuse_description(std::format("in `expect`: {}", error.what()));
}

/// For `NAME[INDEX]` in a formula.
Formula first_contents(const KernelResources& resources, const FirstContents& all,
                       const std::string& name) {
  const std::uint32_t buffer = target_of({.buffer = name}, resources);
  return [name, buffer, all, numbers = resources.buffers[buffer].numbers()](std::uint64_t index) {
    if (index >= numbers.count())
      refuse_description("a formula in `expect` reads outside of " + name);
    const Leaf number = numbers.at(index);
    std::array<char, 8> bytes{};
    all->at(buffer).read(number.offset, std::span(bytes).first(size_of(number.type)));
    return static_cast<double>(get_number(number.type, bytes.data()));
  };
}

/// A file that was cut short would otherwise pass for an expectation of fewer numbers.
void require_whole_file(Context& context, const core::Expectation& expectation) {
  if (!expectation.file_bytes) return;
  const auto& [path, file] = context.file(expectation.file);
  const auto wanted = context.scope.whole(*expectation.file_bytes, "`file_bytes`", 0, vast_size);
  if (file.size() == wanted) return;
  refuse_description(std::format("{} is damaged: it has {} bytes, and `file_bytes` says {}", path,
                                 file.size(), wanted));
}

/// Those that the expectation counts from its start.
Numbers numbers_of(Context& context, const core::Expectation& expectation,
                   const ShaderBuffer& buffer) {
  Numbers numbers = buffer.numbers();
  if (expectation.offset) {
    const std::uint64_t offset =
        context.scope.whole(*expectation.offset, "`offset` in `expect`", 0, numbers.end - 1);
    for (const WrittenRange& written : buffer.written_ranges(0)) {
      if (written.range.offset > offset) continue;
      numbers.stride = written.stride;
      numbers.fields = written.fields;
    }
    numbers.start = offset;
  }
  return expectation.type ? Numbers::dense(*expectation.type, numbers.start, numbers.end) : numbers;
}

}  // namespace

Range ExpectedOutput::Part::bytes(std::uint32_t buffer, std::uint64_t from,
                                  std::uint64_t to) const {
  const std::uint64_t start = numbers.at(from).offset;
  const Leaf last = numbers.at(to - 1);
  return {buffer, start, last.offset + size_of(last.type) - start};
}

ExpectedOutput::ExpectedOutput(Context& context, const core::Expectation& expectation,
                               const KernelResources& resources, const FirstContents& contents)
    : buffer_(target_of(expectation, resources)),
      tolerance_(expectation.tolerance),
      relative_tolerance_(expectation.relative_tolerance),
      close_(expectation.close) {
  require_whole_file(context, expectation);
  if (!expect_written_ranges(context, expectation, resources.buffers[buffer_])) {
    expect_numbers(context, expectation, resources, contents);
  }
  if (!close_) return;
  normalized_ = std::ranges::any_of(resources.buffers[buffer_].views(), &BufferView::normalized);
  for (Part& part : parts_) prepare_close(context, part);
}

std::uint64_t ExpectedOutput::covered_bytes() const {
  std::uint64_t bytes = 0;
  for (const Part& part : parts_) bytes += part.bytes(buffer_, part.first, part.end).size;
  return bytes;
}

void ExpectedOutput::use_file(const core::File& file, std::uint64_t start) {
  file_ = file;
  file_start_ = start;
  expected_ = [file, start](std::uint64_t offset, std::span<char> piece) {
    const std::uint64_t skipped = std::min(start - std::min(start, offset), piece.size());
    file.read(offset + skipped - start, piece.subspan(skipped));
  };
}

/// A raw file at an offset is the buffer's bytes, of whatever types the shaders write there.
bool ExpectedOutput::expect_written_ranges(Context& context, const core::Expectation& expectation,
                                           const ShaderBuffer& buffer) {
  if (expectation.file.empty() || !expectation.offset || expectation.type || expectation.first ||
      expectation.count || is_npy(context.file(expectation.file).first)) {
    return false;
  }
  const auto& [path, file] = context.file(expectation.file);
  const std::uint64_t start =
      context.scope.whole(*expectation.offset, "`offset` in `expect`", 0, vast_size);
  if (start + file.size() > buffer.size()) {
    refuse_description(std::format("{} ends at byte {} of {}, which has {}", path,
                                   start + file.size(), buffer.name(), buffer.size()));
  }
  use_file(file, start);
  for (const auto& [name, range, stride, fields, normalized] : buffer.written_ranges(buffer_)) {
    const Numbers numbers{range.offset, std::min(range.offset + range.size, start + file.size()),
                          stride, fields};
    Part part{name, numbers, numbers.index_from(start), numbers.count()};
    if (part.first < part.end) parts_.push_back(std::move(part));
  }
  return !parts_.empty();
}

void ExpectedOutput::expect_numbers(Context& context, const core::Expectation& expectation,
                                    const KernelResources& resources,
                                    const FirstContents& contents) {
  const std::string name = expectation.buffer + expectation.image;
  const Numbers numbers = numbers_of(context, expectation, resources.buffers[buffer_]);
  if (numbers.count() == 0) refuse_description(name + " is too small to hold one number");
  const std::uint64_t first = context.scope.whole(expectation.first.value_or(std::int64_t{0}),
                                                  "`first` in `expect`", 0, numbers.count() - 1);
  const std::uint64_t room = numbers.count() - first;
  std::uint64_t given = room;
  const std::string what = "in `expect`: " + name;
  if (expectation.fill) {
    expected_ =
        filled_numbers(context, *expectation.fill, numbers, what,
                       {.array = std::bind_front(first_contents, std::cref(resources), contents)});
  } else if (!expectation.values.empty()) {
    if (std::ranges::any_of(expectation.values, is_address)) {
      refuse_description("`expect` cannot know an address");
    }
    // The list is padded to start with an element.
    Numbers listed = numbers;
    listed.start += first / numbers.fields.size() * numbers.stride;
    std::vector<core::Amount> values(first % numbers.fields.size(), std::int64_t{0});
    values.insert(values.end(), expectation.values.begin(), expectation.values.end());
    expected_ = listed_numbers(context, values, listed, what);
    given = expectation.values.size();
  } else {
    use_file(buffer_bytes(context, expectation.file, numbers, 0), numbers.at(first).offset);
    if (!numbers.is_mixed() && file_->size() % size_of(numbers.fields[0].type) != 0) {
      refuse_description(std::format("{} has {} bytes, which are no whole count of {} numbers",
                                     expectation.file, file_->size(),
                                     core::name_of(numbers.fields[0].type)));
    }
    given = numbers.index_from(file_start_ + file_->size()) - first;
  }
  if (!expectation.count && given > room) {
    refuse_description(
        std::format("`expect` gives {} numbers, and {} has room for {}", given, name, room));
  }
  const std::uint64_t count =
      context.scope.whole(expectation.count.value_or(static_cast<std::int64_t>(given)),
                          "the count of numbers to expect in " + name, 1, std::min(given, room));
  parts_ = {{name, numbers, first, first + count}};
}

void ExpectedOutput::prepare_close(Context& context, Part& part) const {
  // The device compares whole elements.
  const std::uint64_t fields = part.numbers.fields.size();
  part.first = (part.first + fields - 1) / fields * fields;
  part.end = part.end / fields * fields;
  if (part.first >= part.end) refuse_description("`close` needs whole elements of " + part.name);
  const std::uint64_t start = part.numbers.start + part.first / fields * part.numbers.stride;
  const Range last = part.bytes(buffer_, part.end - 1, part.end);
  const std::uint64_t end = last.offset + last.size;
  part.expected.size = (end - start + 3) / 4 * 4;
  if (end - start <= max_small_contents) {
    part.expected.data.resize(part.expected.size);
    expected_(start, part.expected.data);
  } else if (file_ && start == file_start_) {
    part.expected.file = context.scratch->on_disk(*file_);
  } else {
    // Only bytes from a file are known to be the same for another case.
    const std::string source =
        file_ ? std::format("{} {}", file_->hash(), file_start_) : context.scratch->fresh_key();
    part.expected.file = generated_file(
        context, std::format("expected {} {} {}", source, start, end), start, end, expected_);
  }
}

Range ExpectedOutput::Part::words(std::uint32_t buffer, std::uint64_t from,
                                  std::uint64_t to) const {
  const Range exact = bytes(buffer, from, to);
  const std::uint64_t low = exact.offset / 4 * 4;
  return {buffer, low, (exact.offset + exact.size - low + 3) / 4 * 4};
}

std::optional<std::string> ExpectedOutput::mismatch(const Bytes& actual, const Part& part,
                                                    std::uint64_t from, std::uint64_t to) const {
  const Range exact = part.bytes(buffer_, from, to);
  const std::uint64_t low = part.words(buffer_, from, to).offset;
  Bytes wanted(exact.size, '\0');
  expected_(exact.offset, wanted);
  if (actual.compare(exact.offset - low, exact.size, wanted) == 0) return std::nullopt;
  for (std::uint64_t i = from; i < to; ++i) {
    const Leaf number = part.numbers.at(i);
    const long double found = get_number(number.type, &actual[number.offset - low]);
    const long double expected = get_number(number.type, &wanted[number.offset - exact.offset]);
    const long double allowed = tolerance_ + relative_tolerance_ * std::abs(expected);
    if (found == expected || (std::isnan(found) && std::isnan(expected)) ||
        (std::isfinite(expected) && std::abs(found - expected) <= allowed)) {
      continue;
    }
    const int digits = number.type == core::NumberType::f64 || !is_float(number.type) ? 20 : 9;
    return std::format("wrong output: {}[{}] is {:.{}g}, not {:.{}g}", part.name, i, found, digits,
                       expected, digits);
  }
  return std::nullopt;
}

std::optional<std::string> ExpectedOutput::mismatch(Read read) const {
  constexpr std::uint64_t first_piece = 1024;
  constexpr std::uint64_t piece = 1U << 17U;
  for (const Part& part : parts_) {
    // Most that are wrong are so from the start, and cost just one small piece.
    std::uint64_t at = std::min(part.first + first_piece, part.end);
    if (auto problem = mismatch(read(part.words(buffer_, part.first, at)), part, part.first, at)) {
      return problem;
    }
    // A formula takes some tens of nanoseconds for each number, so all cores share the rest.
    std::deque<std::future<std::optional<std::string>>> pieces;
    for (; at < part.end || !pieces.empty(); pieces.pop_front()) {
      for (; at < part.end && pieces.size() <= std::thread::hardware_concurrency(); at += piece) {
        const std::uint64_t end = std::min(at + piece, part.end);
        pieces.push_back(
            std::async(std::launch::async,
                       [this, &part, at, end, actual = read(part.words(buffer_, at, end))] {
                         return mismatch(actual, part, at, end);
                       }));
      }
      if (auto problem = pieces.front().get()) return problem;
    }
  }
  return std::nullopt;
}

void ExpectedOutput::verify(Output& output) {
  const auto read = [&](const Range& range) {
    const auto words = output.words(range);
    return Bytes(reinterpret_cast<const char*>(words.data()), range.size);
  };
  const auto require = [](const std::optional<std::string>& problem) {
    if (problem) throw core::Error(core::ErrorKind::failed, *problem);
  };
  const bool is_first = !std::exchange(seen_all_, true);
  if (is_first && !close_) require(mismatch(read));
  for (const Part& part : parts_) {
    if (is_first && close_) {
      const Numbers& numbers = part.numbers;
      const std::uint64_t start = numbers.at(part.first).offset - numbers.fields[0].offset;
      const Range last = part.bytes(buffer_, part.end - 1, part.end);
      output.expect_close({part.name,
                           {buffer_, start, last.offset + last.size - start},
                           numbers.stride,
                           numbers.fields,
                           normalized_},
                          part.expected, {}, original_);
    } else if (!is_first && !close_) {
      const std::uint64_t count = std::min<std::uint64_t>(1024, part.end - part.first);
      for (const std::uint64_t from : {part.first, part.end - count}) {
        require(mismatch(read(part.words(buffer_, from, from + count)), part, from, from + count));
      }
    }
  }
}

}  // namespace vkdyno::engine
