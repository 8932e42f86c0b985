#include "engine/tune/coverage.hpp"

#include <algorithm>
#include <format>

#include "core/base/text.hpp"
#include "engine/measure/output_diff.hpp"
#include "engine/measure/sharing.hpp"

namespace vkdyno::engine {
namespace {

const std::vector<WrittenRange>& ranges_of(const ReferenceRun& run) {
  return run.one->timed_plan().checks.written;
}

/// In one written range. The tolerance goes by the typical size of the first run's numbers.
std::uint64_t count_differing(const ReferenceRun& one, const ReferenceRun& other, std::size_t range,
                              std::optional<double> tolerance) {
  const WrittenRange& written = ranges_of(one)[range];
  if (!is_comparable(*one.one, written)) return 0;
  DeviceSession& session = one.one->session;
  OutputDiff diff({{{&session.gpu(), one.loaded.id, written},
                    {&session.gpu(), other.loaded.id, ranges_of(other)[range]}}},
                  session.backend().compile, Tolerance{tolerance});
  diff.find_typical_sizes(OutputDiff::Among::all);
  const std::vector<Mismatch> mismatches = diff.finish().mismatches;
  return mismatches.empty() ? 0 : mismatches[0].differing;
}

}  // namespace

Coverage coverage_of(const ReferenceRun& run, std::optional<double> tolerance) {
  Measurement& one = *run.one;
  const TimedPlan& plan = one.timed_plan();
  Sampler& sampler = one.session.sampler();
  const ReferenceRun before{
      &one, sampler.load(plan, {&run.loaded, shared_buffers(one, one, Sharing::inputs)})};
  sampler.gpu().submit({{before.loaded.id, plan.reset}, {before.loaded.id, plan.checks.read_back}});
  Coverage coverage;
  for (std::size_t range = 0; range < ranges_of(run).size(); ++range) {
    coverage.push_back(count_differing(run, before, range, tolerance));
  }
  sampler.unload(before.loaded);
  return coverage;
}

/// The two differ at least where only `whole` wrote. If in no more places, they agree on the rest.
std::optional<std::string> left_unwritten(CoveredRun part, CoveredRun whole,
                                          std::optional<double> tolerance) {
  const auto size_of_range = [](const WrittenRange& written) { return written.range.size; };
  if (!std::ranges::equal(ranges_of(part.run), ranges_of(whole.run), {}, size_of_range,
                          size_of_range) ||
      !std::ranges::equal(part.coverage, whole.coverage, std::less_equal()) ||
      part.coverage == whole.coverage) {
    return std::nullopt;
  }
  const bool has_steps = dispatches_in(part.run.one->timed_plan().timed({})).size() > 1;
  std::vector<std::string> gaps;
  for (std::size_t range = 0; range < part.coverage.size(); ++range) {
    const std::uint64_t gap = whole.coverage[range] - part.coverage[range];
    // A number that is within the tolerance of zero may count as written in only one of the runs.
    std::uint64_t slack = gap / 20;
    // A later step that reads what an earlier one left out also spoils the gap's neighbours.
    if (has_steps) slack += std::min(8 * gap, part.coverage[range] / 4);
    const std::uint64_t differing = count_differing(whole.run, part.run, range, tolerance);
    if (differing > gap + slack) return std::nullopt;
    if (differing == 0) continue;
    gaps.push_back(std::format("{} of {}", core::counted(std::min(differing, gap), "number"),
                               ranges_of(whole.run)[range].name));
  }
  return gaps.empty() ? std::nullopt : std::optional(core::join(gaps, " and "));
}

}  // namespace vkdyno::engine
