#include "engine/measure/skipped_reads.hpp"

#include <algorithm>

#include "engine/measure/outliers.hpp"
#include "engine/safety/checked_run.hpp"
#include "engine/safety/dispatch_ramp.hpp"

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
  CheckedRun run(gpu, plan.workload, {plan.set_up, plan.reset, plan.timed({})},
                 {true, plan.checks.counting.least_unit});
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

/// Each side gets buffers of its own, beside those of the reference.
bool has_room(PlacedPlan placed) {
  std::uint64_t bytes = 0;
  for (const Buffer& buffer : placed.plan.workload.buffers) bytes += buffer.size;
  return bytes <= static_cast<std::uint64_t>(placed.session.gpu().info().device.memory_bytes) / 6;
}

/// The start of each generated input, before the kernel runs.
std::vector<Bytes> first_bytes_of(PlacedPlan placed) {
  constexpr std::uint64_t most = 1U << 14U;
  const TimedPlan& plan = placed.plan;
  Gpu& gpu = placed.session.gpu();
  const WorkloadId id =
      gpu.load({.buffers = plan.workload.buffers, .images = plan.workload.images});
  gpu.submit({{id, plan.set_up}, {id, plan.reset}});
  std::vector<Bytes> all;
  for (const WrittenRange& input : plan.checks.generated) {
    const auto [buffer, offset, size] = input.range;
    all.push_back(gpu.read(id, {{buffer, offset, std::min(size, most)}}));
  }
  gpu.unload(id);
  return all;
}

/// Whether a step reads some, and not all, of what another wrote.
bool drops_partial_results(const TimedPlan& plan, const auto& buffers) {
  if (dispatches_in(plan.timed({})).size() < 2 && plan.checks.scratch.empty()) return false;
  return std::ranges::any_of(
      buffers, [](const auto& buffer) { return buffer.read > 0 && buffer.read < buffer.written; });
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
  // A side that masks what it has read may rightly fail to mask the NaN that an outlier gives.
  std::erase_if(mismatches, [](const Mismatch& one) { return !one.is_finite; });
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

void count_what_may_be_skipped(Checks& checks) {
  // The extremes of shorter rows differ by more than the tolerances.
  constexpr std::uint64_t long_row = 64;
  std::uint64_t output = 0;
  for (const WrittenRange& one : checks.written) {
    if (!checks.scratch.contains(one.range.buffer)) output += one.range.size;
  }
  std::uint64_t input = 0;
  Counting counting;
  for (const WrittenRange& one : checks.generated) {
    input += one.range.size;
    for (const NumberField& field : one.fields) {
      counting.least_unit = std::min(counting.least_unit, size_of(field.type));
    }
  }
  if (input > long_row * output) checks.counting = counting;
}

std::optional<Findings> count_reads(PlacedPlan placed) {
  Probe probe = run_checked(placed);
  placed.session.gpu().unload(probe.id);
  return std::move(probe.findings);
}

bool read_unequally(const Measurement& one, const Measurement& other) {
  return generated_bytes_read(one) != generated_bytes_read(other) ||
         drops_partial_results(one.timed_plan(), one.record.common.buffers) !=
             drops_partial_results(other.timed_plan(), other.record.common.buffers);
}

std::optional<SkippedReads> find_skipped_reads(PlacedPlan expected, PlacedPlan actual,
                                               std::span<const RangePair> outputs,
                                               Tolerance tolerance) {
  if (expected.plan.checks.generated.empty() || outputs.empty() || !has_room(expected))
    return std::nullopt;
  const auto first = count_reads(expected);
  const auto second = first ? count_reads(actual) : std::nullopt;
  if (!first || !second) return std::nullopt;
  // Which numbers of the input went into the dropped results is not known, so any will do.
  const bool one_drops = drops_partial_results(expected.plan, first->buffers) !=
                         drops_partial_results(actual.plan, second->buffers);
  std::vector<Bytes> first_bytes;
  for (std::size_t i = 0; i < expected.plan.checks.generated.size(); ++i) {
    const WrittenRange& input = expected.plan.checks.generated[i];
    const WrittenRange* other = counterpart_of(input, expected.plan, actual.plan);
    if (other == nullptr || !first->buffers.at(input.range.buffer).counted ||
        !second->buffers.at(other->range.buffer).counted) {
      continue;
    }
    const auto is_in_question = [&](std::uint64_t offset) {
      const bool by_expected = first->was_read(input.range.buffer, offset);
      return by_expected != second->was_read(other->range.buffer, offset) ||
             (one_drops && by_expected);
    };
    WrittenRange both = input;
    both.range.size = std::max(input.range.size, other->range.size);
    const auto places = sample_of(both, std::min(first->unit, second->unit), is_in_question);
    if (places.empty()) continue;
    if (first_bytes.empty()) first_bytes = first_bytes_of(expected);
    for (const Extreme extreme : {Extreme::high, Extreme::low}) {
      const std::vector<Outlier> outliers = outliers_at(places, input, first_bytes[i], extreme);
      const TimedPlan one = with_outliers(expected.plan, input.range, outliers);
      const TimedPlan two = with_outliers(actual.plan, other->range, outliers);
      const auto mismatches =
          mismatches_between({expected.session, one}, {actual.session, two}, outputs, tolerance);
      if (!mismatches.empty()) return SkippedReads{input.name, mismatches[0]};
    }
  }
  return std::nullopt;
}

}  // namespace vkdyno::engine
