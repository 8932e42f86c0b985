#include "engine/measure/output_ranges.hpp"

#include <algorithm>
#include <format>

#include "core/base/units.hpp"

namespace vkdyno::engine {
namespace {

/// That of the range's whole buffer. Null where the rehearsal did not count the accesses, as for
/// images and Amber scripts.
const core::BufferUse* use_of(const Measurement& one, const WrittenRange& written) {
  const auto& uses = one.record.common.buffers;
  // A part of a buffer is named as in "y+256" or "y.count".
  for (std::string_view name = written.name;; name = name.substr(0, name.find_last_of("+."))) {
    const auto found = std::ranges::find(uses, name, &core::BufferUse::name);
    if (found != uses.end()) return &*found;
    if (name.find_last_of("+.") == std::string_view::npos) return nullptr;
  }
}

/// The size of a later step follows from its workgroups, and is no result.
bool sizes_a_step(const GpuCommands& timed, const Range& range) {
  constexpr std::uint64_t most_bytes = 64;
  return timed.size() > 1 && range.size <= most_bytes &&
         std::ranges::any_of(dispatches_in(timed), [&](const Dispatch& dispatch) {
           return dispatch.indirect && dispatch.indirect->overlaps(range);
         });
}

std::vector<WrittenRange> ranges_of(const Measurement& one) {
  std::vector<WrittenRange> ranges = one.timed_plan().checks.written;
  const GpuCommands timed = one.timed_plan().timed({});
  std::erase_if(ranges, [&](const WrittenRange& written) {
    return !is_comparable(one, written) || sizes_a_step(timed, written.range);
  });
  return ranges;
}

/// Those of `one` that `other` does not declare as scratch.
std::vector<WrittenRange> ranges_beside(const Measurement& one, const Measurement& other) {
  const Checks& checks = other.timed_plan().checks;
  std::vector<WrittenRange> ranges = ranges_of(one);
  std::erase_if(ranges, [&](const WrittenRange& written) {
    const auto namesake = std::ranges::find(checks.written, written.name, &WrittenRange::name);
    return namesake != checks.written.end() && checks.scratch.contains(namesake->range.buffer);
  });
  return ranges;
}

bool is_left_alone(const Measurement& one, const WrittenRange& written) {
  const core::BufferUse* use = use_of(one, written);
  return use != nullptr && use->written == 0;
}

std::string describe_writes(const core::BufferUse& expected, const core::BufferUse& actual,
                            const SideNames& names) {
  const auto bytes = [](const core::BufferUse& use) {
    return core::format_quantity(static_cast<double>(use.written), "B");
  };
  return std::format("{} gets {} from {}, and {} from {}", expected.name, bytes(expected),
                     names.expected, bytes(actual), names.actual);
}

/// Empty where the counts agree, or prove nothing.
std::string compare_writes(const core::BufferUse& expected, const core::BufferUse& actual,
                           const RangePair& pair, const SideNames& names) {
  const auto [fewer, more] = std::minmax(expected.written, actual.written);
  if (expected.read > 0 || actual.read > 0 || pair.first.has_padding() ||
      pair.second.has_padding() || !falls_short(fewer, more)) {
    return {};
  }
  return describe_writes(expected, actual, names) + "; the rest held those numbers before";
}

/// The workgroups and push constants of each dispatch.
auto dispatches_of(const Measurement& one) {
  std::vector<std::pair<std::array<std::uint32_t, 3>, Bytes>> all;
  for (const Dispatch& dispatch : dispatches_in(one.timed_plan().timed({}))) {
    all.emplace_back(dispatch.groups, dispatch.push);
  }
  return all;
}

/// The bytes are read as the expected numbers, since a side may store them as vectors or packed
/// into words. Floats of another type cannot be read that way.
bool has_other_floats(const WrittenRange& expected, const WrittenRange& actual) {
  return is_float(expected.fields[0].type) &&
         std::ranges::any_of(actual.fields, [&](const NumberField& field) {
           return is_float(field.type) &&
                  std::ranges::count(expected.fields, field.type, &NumberField::type) == 0;
         });
}

struct Matcher {
  const Measurement& expected;
  const Measurement& actual;
  const SideNames& names;
  Correspondence found;

  void add(const WrittenRange& one, const WrittenRange& other) {
    if (one.range.size == other.range.size && !has_other_floats(one, other)) {
      found.pairs.emplace_back(one, other);
    } else if (may_be_scratch(expected, one)) {
      found.passed_over.push_back(one.name);
    } else if (!add_resized(one, other)) {
      found.incomparable.push_back(one.name);
    }
  }

  /// A default size follows from what the shader does. So where the sides are dispatched alike,
  /// two sizes of an output are no change of interface, and are often the very mistake.
  bool add_resized(WrittenRange one, WrittenRange other) {
    const core::BufferUse* of_one = use_of(expected, one);
    const core::BufferUse* of_other = use_of(actual, other);
    if (of_one == nullptr || of_other == nullptr || one.fields[0].type != other.fields[0].type ||
        dispatches_of(expected) != dispatches_of(actual)) {
      return false;
    }
    if (std::max(of_one->written, of_other->written) > std::min(of_one->bytes, of_other->bytes)) {
      found.discrepancy =
          describe_writes(*of_one, *of_other, names) + ", with the same number of workgroups";
    } else {
      one.range.size = other.range.size = std::min(one.range.size, other.range.size);
      found.pairs.emplace_back(std::move(one), std::move(other));
    }
    return true;
  }

  /// For a range that only `expected` writes, where `actual` writes nothing in its place.
  void add_dropped(const WrittenRange& one) {
    const core::BufferUse* use = use_of(expected, one);
    if (may_be_scratch(expected, one)) {
      found.passed_over.push_back(one.name);
    } else if (use != nullptr) {
      found.discrepancy = std::format("{} does not write {}", names.actual, one.name);
    } else {
      found.incomparable.push_back(one.name);
    }
  }

  /// For a range that only `actual` writes. Whoever reads an input next expects it unchanged.
  void add_new(const WrittenRange& other) {
    const core::BufferUse* use = use_of(expected, other);
    if (use != nullptr && use->read > 0 && use->written == 0 && !is_left_alone(actual, other)) {
      found.discrepancy = std::format("{} overwrites {}, which is only read by {}", names.actual,
                                      other.name, names.expected);
    } else {
      found.added.push_back(other.name);
    }
  }

  void add_unnamed(std::vector<WrittenRange> left, const std::vector<WrittenRange>& right) {
    if (left.size() == right.size()) {
      for (std::size_t i = 0; i < left.size(); ++i) add(left[i], right[i]);
      return;
    }
    std::erase_if(left, [&](const WrittenRange& one) { return is_left_alone(expected, one); });
    for (const WrittenRange& one : left) {
      if (right.empty() || may_be_scratch(expected, one)) {
        add_dropped(one);
      } else {
        found.incomparable.push_back(one.name);
      }
    }
    for (const WrittenRange& other : right) add_new(other);
  }
};

}  // namespace

bool is_read(const Measurement& one, const WrittenRange& written) {
  const core::BufferUse* use = use_of(one, written);
  return use != nullptr && use->read > 0;
}

bool is_comparable(const Measurement& one, const WrittenRange& written) {
  return written.range.size > 0 && !written.fields.empty() &&
         !one.timed_plan().checks.scratch.contains(written.range.buffer);
}

bool may_be_scratch(const Measurement& one, const WrittenRange& written) {
  const core::BufferUse* use = use_of(one, written);
  return (use == nullptr || use->read > 0) && dispatches_of(one).size() > 1;
}

Correspondence correspond(const Measurement& expected, const Measurement& actual,
                          const SideNames& names) {
  const std::vector<WrittenRange> wanted = ranges_beside(expected, actual);
  if (wanted.empty() || writes_nothing(expected)) return {};
  if (writes_nothing(actual)) {
    return {.discrepancy = std::format("{} writes {}", names.actual, describe_nothing(actual))};
  }
  Matcher matcher{expected, actual, names};
  std::vector<WrittenRange> left;
  std::vector<WrittenRange> right = ranges_beside(actual, expected);
  for (const WrittenRange& one : wanted) {
    const auto other = std::ranges::find(right, one.name, &WrittenRange::name);
    if (other == right.end()) {
      left.push_back(one);
    } else {
      matcher.add(one, *other);
      right.erase(other);
    }
  }
  // Two captures may bind one buffer at different offsets.
  std::erase_if(left, [&](const WrittenRange& one) {
    const core::BufferUse* use = use_of(expected, one);
    const auto other = std::ranges::find_if(right, [&](const WrittenRange& written) {
      const core::BufferUse* its_use = use_of(actual, written);
      return use != nullptr && its_use != nullptr && its_use->name == use->name;
    });
    if (other == right.end()) return false;
    matcher.add(one, *other);
    right.erase(other);
    return true;
  });
  matcher.add_unnamed(std::move(left), right);
  return std::move(matcher.found);
}

std::string unequal_writes(const Measurement& expected, const Measurement& actual,
                           const Correspondence& ranges, const SideNames& names) {
  if (expected.timed_plan().checks.counted_unit != actual.timed_plan().checks.counted_unit)
    return {};
  for (const RangePair& pair : ranges.pairs) {
    const core::BufferUse* first = use_of(expected, pair.first);
    const core::BufferUse* second = use_of(actual, pair.second);
    if (first == nullptr || second == nullptr) continue;
    if (auto text = compare_writes(*first, *second, pair, names); !text.empty()) return text;
  }
  return {};
}

std::string unequal_writes(const Measurement& expected, const Findings& actual,
                           const Correspondence& ranges, const SideNames& names) {
  for (const RangePair& pair : ranges.pairs) {
    const core::BufferUse* first = use_of(expected, pair.first);
    const Touched& touched = actual.buffers.at(pair.first.range.buffer);
    if (first == nullptr || !touched.counted) continue;
    const core::BufferUse second{
        .read = static_cast<std::int64_t>(touched.read),
        .written = std::min(static_cast<std::int64_t>(touched.written), first->bytes)};
    if (auto text = compare_writes(*first, second, pair, names); !text.empty()) return text;
  }
  return {};
}

bool writes_nothing(const Measurement& one) {
  return std::ranges::all_of(
      ranges_of(one), [&](const WrittenRange& written) { return is_left_alone(one, written); });
}

std::string_view describe_nothing(const Measurement& one) {
  return one.timed_plan().checks.scratch.empty() ? "nothing" : "nothing but scratch";
}

}  // namespace vkdyno::engine
