#include "engine/measure/output_ranges.hpp"

#include <algorithm>
#include <format>

#include "core/base/units.hpp"

namespace vkdyno::engine {
namespace {

/// Null where the rehearsal did not count the accesses, as for images and Amber scripts.
const core::BufferUse* use_of(const Measurement& one, const std::string& buffer) {
  const auto& uses = one.record.common.buffers;
  const auto found = std::ranges::find(uses, buffer, &core::BufferUse::name);
  return found == uses.end() ? nullptr : &*found;
}

std::vector<WrittenRange> ranges_of(const Measurement& one) {
  std::vector<WrittenRange> ranges = one.timed_plan().checks.written;
  std::erase_if(ranges, [](const WrittenRange& written) {
    return written.range.size == 0 || written.fields.empty();
  });
  return ranges;
}

bool is_left_alone(const Measurement& one, const WrittenRange& written) {
  const core::BufferUse* use = use_of(one, written.name);
  return use != nullptr && use->written == 0;
}

std::string describe_writes(const core::BufferUse& expected, const core::BufferUse& actual,
                            const SideNames& names) {
  return std::format("{} writes {} of {}, and {} {}", names.expected,
                     core::format_quantity(static_cast<double>(expected.written), "B"),
                     expected.name, names.actual,
                     core::format_quantity(static_cast<double>(actual.written), "B"));
}

/// The workgroups and push constants of each dispatch.
auto dispatches_of(const Measurement& one) {
  std::vector<std::pair<std::array<std::uint32_t, 3>, Bytes>> all;
  for (const GpuCommand& command : one.timed_plan().timed({})) {
    if (const auto* dispatch = std::get_if<Dispatch>(&command)) {
      all.emplace_back(dispatch->groups, dispatch->push);
    }
  }
  return all;
}

/// One step may write such a buffer only for the next to read.
bool may_be_scratch(const Measurement& one, const WrittenRange& written) {
  const core::BufferUse* use = use_of(one, written.name);
  return (use == nullptr || use->read > 0) && dispatches_of(one).size() > 1;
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
    const core::BufferUse* of_one = use_of(expected, one.name);
    const core::BufferUse* of_other = use_of(actual, other.name);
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
    const core::BufferUse* use = use_of(expected, one.name);
    if (may_be_scratch(expected, one)) {
      found.passed_over.push_back(one.name);
    } else if (use != nullptr) {
      found.discrepancy = std::format("{} does not write {}", names.actual, one.name);
    } else {
      found.incomparable.push_back(one.name);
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
    for (const WrittenRange& other : right) found.added.push_back(other.name);
  }
};

}  // namespace

Correspondence correspond(const Measurement& expected, const Measurement& actual,
                          const SideNames& names) {
  if (writes_nothing(expected)) return {};
  if (writes_nothing(actual))
    return {.discrepancy = std::format("{} writes nothing", names.actual)};
  Matcher matcher{expected, actual, names};
  std::vector<WrittenRange> left;
  std::vector<WrittenRange> right = ranges_of(actual);
  for (const WrittenRange& one : ranges_of(expected)) {
    const auto other = std::ranges::find(right, one.name, &WrittenRange::name);
    if (other == right.end()) {
      left.push_back(one);
    } else {
      matcher.add(one, *other);
      right.erase(other);
    }
  }
  matcher.add_unnamed(std::move(left), right);
  return std::move(matcher.found);
}

std::string unequal_writes(const Measurement& expected, const Measurement& actual,
                           const Correspondence& ranges, const SideNames& names) {
  for (const auto& [one, other] : ranges.pairs) {
    const core::BufferUse* first = use_of(expected, one.name);
    const core::BufferUse* second = use_of(actual, other.name);
    if (first == nullptr || second == nullptr || first->read > 0 || second->read > 0 ||
        first->bytes != second->bytes || one.has_padding() || other.has_padding()) {
      continue;
    }
    if (falls_short(first->written, second->written) ||
        falls_short(second->written, first->written)) {
      return describe_writes(*first, *second, names) + "; the rest held those numbers before";
    }
  }
  return {};
}

bool writes_nothing(const Measurement& one) {
  return std::ranges::all_of(
      ranges_of(one), [&](const WrittenRange& written) { return is_left_alone(one, written); });
}

}  // namespace vkdyno::engine
