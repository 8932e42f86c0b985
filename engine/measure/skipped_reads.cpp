#include "engine/measure/skipped_reads.hpp"

#include <algorithm>

#include "engine/safety/checked_run.hpp"
#include "engine/safety/dispatch_ramp.hpp"
#include "engine/spirv/layout.hpp"

namespace vkdyno::engine {
namespace {

/// The plan's checked copy has run, and stays loaded. It is checked because outliers are data that
/// the kernel has not been tried on.
struct Probe {
  WorkloadId id = 0;
  std::optional<Findings> findings;  ///< Empty where it did not run to its end.
};

Probe run_checked(PlacedPlan placed) {
  const TimedPlan& plan = placed.plan;
  Gpu& gpu = placed.session.gpu();
  CheckedRun run(gpu, plan.workload, {plan.set_up, plan.reset, plan.timed({})});
  run.loops().start_near(plan.checks.loop_limit, gpu.info());
  Findings found;
  try {
    found = run.run();
  } catch (const TooSlow&) {
    return {run.id()};
  }
  if (found.overrun) return {run.id()};
  gpu.submit({{run.id(), plan.checks.read_back}});
  return {run.id(), std::move(found)};
}

/// The generated input of `other` that stands for one of `own`, or null. They match by name, or
/// else in order.
const WrittenRange* counterpart_of(const WrittenRange& input, const TimedPlan& own,
                                   const TimedPlan& other) {
  const std::vector<WrittenRange>& offered = other.checks.generated;
  auto found = std::ranges::find_if(offered, [&](const WrittenRange& one) {
    return one.name == input.name && one.range.offset == input.range.offset;
  });
  if (found == offered.end() && offered.size() == own.checks.generated.size()) {
    found = offered.begin() + (&input - own.checks.generated.data());
  }
  const bool fits = found != offered.end() && found->range.offset == input.range.offset &&
                    found->fields[0] == input.fields[0];
  return fits ? &*found : nullptr;
}

/// An even sample of the input's numbers that `is_wanted` accepts by their offsets.
std::vector<Leaf> sample_of(const WrittenRange& input, std::uint64_t end, std::uint64_t unit,
                            core::FunctionRef<bool(std::uint64_t)> is_wanted) {
  constexpr std::size_t most = 64;
  std::vector<Leaf> sample;
  std::uint64_t seen = 0;
  std::uint64_t every = 1;
  const std::uint64_t step = std::max<std::uint64_t>(unit / input.stride, 1) * input.stride;
  for (std::uint64_t element = input.range.offset; element < end; element += step) {
    for (const auto& [offset, type] : input.fields) {
      const std::uint64_t at = element + offset;
      if (at + size_of(type) > end || !is_wanted(at) || seen++ % every != 0) continue;
      sample.push_back({at, type});
      if (sample.size() < most) continue;
      for (std::size_t i = 0; i < most / 2; ++i) sample[i] = sample[2 * i];
      sample.resize(most / 2);
      every *= 2;
    }
  }
  return sample;
}

enum class Outlier { high, low };

/// The square of a float stays finite in 16 bits, and integers stay small, since they may be
/// counts.
long double value_of(Outlier outlier, core::NumberType type) {
  if (is_float(type)) return outlier == Outlier::high ? 128 : -128;
  return outlier == Outlier::high ? 255 : 0;
}

TimedPlan with_outliers(TimedPlan plan, const Range& input, std::span<const Leaf> numbers,
                        Outlier outlier) {
  constexpr std::uint64_t widest = 8;
  const auto source = static_cast<std::uint32_t>(plan.workload.buffers.size());
  Bytes values(numbers.size() * widest, '\0');
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::uint64_t offset = numbers[i].offset;
    const core::NumberType type = numbers[i].type;
    const std::uint64_t size = size_of(type);
    if (offset + size > input.offset + input.size) continue;
    put_number(type, value_of(outlier, type), &values[i * widest]);
    plan.reset.emplace_back(Copy{{source, i * widest, size}, {input.buffer, offset, size}});
  }
  plan.workload.buffers.push_back({.size = values.size(), .data = values});
  return plan;
}

std::vector<Mismatch> mismatches_between(PlacedPlan expected, PlacedPlan actual,
                                         std::span<const RangePair> outputs, Tolerance tolerance) {
  const Probe first = run_checked(expected);
  const Probe second = run_checked(actual);
  std::vector<Mismatch> mismatches;
  if (first.findings && second.findings) {
    std::vector<OutputPair> pairs;
    for (const auto& [one, other] : outputs) {
      pairs.push_back(
          {{&expected.session.gpu(), first.id, one}, {&actual.session.gpu(), second.id, other}});
    }
    OutputDiff diff(std::move(pairs), actual.session.backend().compile, tolerance);
    diff.find_typical_sizes(OutputDiff::Among::all);
    mismatches = diff.finish().mismatches;
  }
  expected.session.gpu().unload(first.id);
  actual.session.gpu().unload(second.id);
  return mismatches;
}

std::int64_t generated_bytes_read(const Measurement& one) {
  std::int64_t bytes = 0;
  for (const core::BufferUse& use : one.record.common.buffers) {
    if (std::ranges::count(one.timed_plan().checks.generated, use.name, &WrittenRange::name) > 0) {
      bytes += use.read;
    }
  }
  return bytes;
}

}  // namespace

bool may_hide_skipped_reads(const TimedPlan& plan) {
  // The extremes of shorter rows differ by more than the tolerances.
  constexpr std::uint64_t long_row = 64;
  const auto bytes_in = [](const std::vector<WrittenRange>& ranges) {
    std::uint64_t bytes = 0;
    for (const WrittenRange& one : ranges) bytes += one.range.size;
    return bytes;
  };
  return bytes_in(plan.checks.generated) > long_row * bytes_in(plan.checks.written);
}

std::optional<Findings> count_reads(PlacedPlan placed) {
  Probe probe = run_checked(placed);
  placed.session.gpu().unload(probe.id);
  return std::move(probe.findings);
}

bool read_unequally(const Measurement& one, const Measurement& other) {
  return generated_bytes_read(one) != generated_bytes_read(other);
}

std::optional<SkippedReads> find_skipped_reads(PlacedPlan expected, PlacedPlan actual,
                                               std::span<const RangePair> outputs,
                                               Tolerance tolerance) {
  if (expected.plan.checks.generated.empty() || outputs.empty()) return std::nullopt;
  const auto first = count_reads(expected);
  const auto second = first ? count_reads(actual) : std::nullopt;
  if (!first || !second) return std::nullopt;
  for (const WrittenRange& input : expected.plan.checks.generated) {
    const WrittenRange* other = counterpart_of(input, expected.plan, actual.plan);
    if (other == nullptr || !first->buffers.at(input.range.buffer).counted ||
        !second->buffers.at(other->range.buffer).counted) {
      continue;
    }
    const auto only_one_reads = [&](std::uint64_t offset) {
      return first->was_read(input.range.buffer, offset) !=
             second->was_read(other->range.buffer, offset);
    };
    const std::vector<Leaf> numbers =
        sample_of(input, input.range.offset + std::max(input.range.size, other->range.size),
                  std::min(first->unit, second->unit), only_one_reads);
    if (numbers.empty()) continue;
    for (const Outlier outlier : {Outlier::high, Outlier::low}) {
      const TimedPlan one = with_outliers(expected.plan, input.range, numbers, outlier);
      const TimedPlan two = with_outliers(actual.plan, other->range, numbers, outlier);
      const auto mismatches =
          mismatches_between({expected.session, one}, {actual.session, two}, outputs, tolerance);
      if (!mismatches.empty()) return SkippedReads{input.name, mismatches[0]};
    }
  }
  return std::nullopt;
}

}  // namespace vkdyno::engine
