#include "engine/measure/output_check.hpp"

#include <algorithm>
#include <chrono>
#include <format>
#include <set>

#include "core/base/text.hpp"
#include "engine/measure/output_diff.hpp"
#include "engine/measure/sharing.hpp"
#include "engine/measure/skipped_reads.hpp"
#include "engine/measure/transplant.hpp"
#include "engine/safety/checked_run.hpp"
#include "engine/spirv/access.hpp"
#include "engine/spirv/precision.hpp"

namespace vkdyno::engine {
namespace {

using core::OutputMatch;
using Names = std::set<std::string>;

/// Runs the plan once, and leaves what it wrote where its written ranges say.
Output run_once(Measurement& one, LoadedPlan& loaded, Random& random) {
  const SampleRequest once{&loaded};
  one.session.sampler().sample({&once, 1});
  return one.read_back(loaded, random, false);
}

Tolerance tolerance_between(const Measurement& expected, const Measurement& actual,
                            std::optional<double> given) {
  const auto rounds_coarsely = [](const Measurement& side) {
    return std::ranges::any_of(side.timed_plan().workload.programs, may_round_coarsely,
                               &Program::code);
  };
  return {given, &expected.session == &actual.session && !rounds_coarsely(expected) &&
                     !rounds_coarsely(actual)};
}

/// What one run of a case wrote, beside the reference.
struct Compared {
  Correspondence ranges;
  Differences numbers;
};

/// Runs `one`, and verifies it if it has an expectation. Empty when that failed the case.
std::optional<Compared> run_beside(const ReferenceRun& reference, Measurement& one,
                                   const SideNames& names, Tolerance tolerance, Random& random) {
  Measurement& other = *reference.one;
  Compared found{correspond(other, one, names)};
  LoadedPlan loaded;
  std::optional<OutputDiff> diff;
  const auto prepare = [&] {
    Loan loan;
    if (&other.session == &one.session) {
      loan = {&reference.loaded, shared_buffers(other, one, Sharing::inputs)};
    }
    loaded = one.session.sampler().load(one.timed_plan(), loan);
    if (found.ranges.pairs.empty()) return;
    std::vector<OutputPair> pairs;
    for (const auto& [expected, actual] : found.ranges.pairs) {
      pairs.push_back({{&other.session.gpu(), reference.loaded.id, expected},
                       {&one.session.gpu(), loaded.id, actual},
                       is_read(other, expected)});
    }
    // The first contents are not all there until these have run.
    const TimedPlan& plan = one.timed_plan();
    one.session.gpu().submit({{loaded.id, plan.reset}, {loaded.id, plan.checks.read_back}});
    diff.emplace(std::move(pairs), one.session.backend().compile, tolerance);
    diff->find_typical_sizes(OutputDiff::Among::changed);
  };
  const auto run = [&] {
    Output output = run_once(one, loaded, random);
    if (diff) found.numbers = diff->finish();
    // An expectation is checked on the host, and there is no need to check the same numbers twice.
    const bool known = other.timed_plan().checks.verify && found.numbers.mismatches.empty() &&
                       found.numbers.largest == 0 && found.ranges.discrepancy.empty() &&
                       found.ranges.pairs.size() == one.timed_plan().checks.written.size();
    if (!known) one.verify(loaded, output);
    one.session.sampler().unload(loaded);
  };
  const bool ran = one.attempt("comparing outputs", prepare) && one.attempt("verifying", run);
  return ran ? std::optional(std::move(found)) : std::nullopt;
}

/// The outputs in which the reference's case differs from itself. Empty when that failed the case.
std::optional<Names> unsteady_outputs(const ReferenceRun& reference, Tolerance tolerance,
                                      Random& random) {
  // A race does not show in every run, and atomics may nearly always come in one order.
  constexpr int least_runs = 3;
  const auto& programs = reference.one->timed_plan().workload.programs;
  const int most_runs =
      std::ranges::any_of(programs, has_atomics, &Program::code) ? 200 : least_runs;
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  Names unsteady;
  for (int i = 0; i < most_runs; ++i) {
    if (i >= least_runs && (!unsteady.empty() || std::chrono::steady_clock::now() > end)) break;
    const auto again = run_beside(reference, *reference.one, {}, tolerance, random);
    if (!again) return std::nullopt;
    for (const Mismatch& mismatch : again->numbers.mismatches) unsteady.insert(mismatch.buffer);
  }
  return unsteady;
}

/// The outputs that differ by chance, and not for what the head changed.
std::optional<Names> unsteady_beside(const ReferenceRun& reference, const Measurement& head,
                                     const Compared& found, Tolerance tolerance, Random& random) {
  const Measurement& base = *reference.one;
  Names differing;
  for (const Mismatch& mismatch : found.numbers.mismatches) differing.insert(mismatch.buffer);
  const bool is_same_work =
      &base.session == &head.session &&
      base.record.common.shader_hash == head.record.common.shader_hash &&
      base.timed_plan().workload.samplers == head.timed_plan().workload.samplers &&
      !have_different_inputs(base.timed_plan(), head.timed_plan());
  if (differing.empty() || is_same_work) return differing;
  // A head that is unsteady where the base is not has a race of its own, and stays `different`.
  return unsteady_outputs(reference, tolerance, random);
}

std::string listed(const auto& names) {
  return core::join(std::vector<std::string>(names.begin(), names.end()), ", ");
}

/// The buffers that `one` reads, and of whose names `other` has none.
Names own_inputs(const Measurement& one, const Measurement& other) {
  Names names;
  for (const core::BufferUse& use : one.record.common.buffers) {
    if (use.read > 0) names.insert(use.name);
  }
  for (const core::BufferUse& use : other.record.common.buffers) names.erase(use.name);
  return names;
}

std::string describe_inputs(const Measurement& expected, const Measurement& actual) {
  std::string text = "the sides have different inputs";
  const Names before = own_inputs(expected, actual);
  const Names after = own_inputs(actual, expected);
  if (before.empty() || after.empty()) return text;
  return std::format("{}: {} against {}, and default or random contents follow from the name", text,
                     listed(before), listed(after));
}

/// For sides that differ in none of the numbers that could be compared.
core::OutputCheck describe_match(const Compared& found, const Names& unsteady,
                                 const SideNames& names) {
  std::vector<std::string> compared;
  for (const auto& [expected, actual] : found.ranges.pairs) {
    if (!unsteady.contains(expected.name)) compared.push_back(expected.name);
  }
  const Differences& numbers = found.numbers;
  if (const auto& faint = numbers.faint_update) {
    return {
        OutputMatch::unchecked,
        std::format("{}; give it a larger update, or if it is rounding, --output-tolerance {:.1e}",
                    describe_faint_update(*faint, names.expected), faint->tolerance)};
  }
  std::vector<std::string> parts;
  if (!compared.empty()) {
    parts.push_back(std::format("all of {} is {}", listed(compared),
                                numbers.largest == 0 || numbers.tolerance == 0
                                    ? "identical"
                                    : std::format("within {:.3g}%", 100 * numbers.tolerance)));
  }
  if (!unsteady.empty()) parts.push_back(listed(unsteady) + " differs from run to run");
  std::vector<std::string> unlike = found.ranges.incomparable;
  std::ranges::copy(found.ranges.passed_over, std::back_inserter(unlike));
  if (found.ranges.pairs.empty()) {
    return {OutputMatch::unchecked,
            unlike.empty()
                ? std::format("all that {} writes is scratch for {}", names.expected, names.actual)
                : "the sides write buffers of different sizes or types"};
  }
  if (!unlike.empty()) parts.push_back("the sides have nothing alike for " + listed(unlike));
  if (!found.ranges.added.empty()) {
    parts.push_back(std::format("only {} writes {}", names.actual, listed(found.ranges.added)));
  }
  const bool whole = unsteady.empty() && found.ranges.incomparable.empty();
  return {whole ? OutputMatch::equal : OutputMatch::unchecked, core::join(parts, "; "),
          numbers.largest};
}

/// By the numbers alone.
core::OutputCheck judge_numbers(const Compared& found, const Names& unsteady,
                                const SideNames& names) {
  std::vector<Mismatch> mismatches = found.numbers.mismatches;
  std::erase_if(mismatches, [&](const Mismatch& one) { return unsteady.contains(one.buffer); });
  if (mismatches.empty()) return describe_match(found, unsteady, names);
  return {OutputMatch::different, describe_mismatch(mismatches[0], names.expected, names.actual),
          std::ranges::max(mismatches, {}, &Mismatch::largest).largest};
}

/// Equal numbers do not stand where there are `unequal_writes`.
core::OutputCheck or_unequal(core::OutputCheck check, std::string writes) {
  if (check.match != OutputMatch::equal || writes.empty()) return check;
  return {OutputMatch::different, std::move(writes)};
}

/// Whether all that differs may be scratch, beside an output that is equal.
bool differs_only_between_steps(const Measurement& expected, const Compared& found) {
  const std::vector<Mismatch>& mismatches = found.numbers.mismatches;
  const auto is_differing_scratch = [&](const RangePair& pair) {
    return may_be_scratch(expected, pair.first) &&
           std::ranges::count(mismatches, pair.first.name, &Mismatch::buffer) > 0;
  };
  return !mismatches.empty() && mismatches.size() < found.ranges.pairs.size() &&
         std::ranges::count_if(found.ranges.pairs, is_differing_scratch) == std::ssize(mismatches);
}

core::OutputCheck conclude(const Measurement& expected, const Measurement& actual,
                           const SideNames& names, const Compared& found,
                           const Names& unsteady = {}) {
  if (writes_nothing(expected)) {
    return {OutputMatch::unchecked,
            std::format("{} writes {}", names.expected, describe_nothing(expected))};
  }
  if (!found.ranges.discrepancy.empty()) return {OutputMatch::different, found.ranges.discrepancy};
  core::OutputCheck check = or_unequal(judge_numbers(found, unsteady, names),
                                       unequal_writes(expected, actual, found.ranges, names));
  if (check.match == OutputMatch::different &&
      have_different_inputs(expected.timed_plan(), actual.timed_plan())) {
    return {OutputMatch::unchecked, describe_inputs(expected, actual)};
  }
  if (check.match == OutputMatch::different && differs_only_between_steps(expected, found)) {
    check.detail += " (if it only passes values between steps, give it `\"scratch\": true`)";
  }
  return check;
}

/// Equal numbers do not stand where they hide that one side skips a part of its input.
core::OutputCheck or_skipping(core::OutputCheck check, PlacedPlan expected, PlacedPlan actual,
                              std::span<const RangePair> outputs, const SideNames& names,
                              Tolerance tolerance) {
  if (check.match != OutputMatch::equal) return check;
  const auto skipped = find_skipped_reads(expected, actual, outputs, tolerance);
  if (!skipped) return check;
  return {OutputMatch::different,
          std::format("{} and {} do not read the same, and with outliers in {}, {}", names.expected,
                      names.actual, skipped->input,
                      describe_mismatch(skipped->mismatch, names.expected, names.actual))};
}

/// As conclude(), with a second look where the sides read unequally. Empty when that failed the
/// case.
std::optional<core::OutputCheck> judge(const Measurement& expected, Measurement& actual,
                                       const SideNames& names, const Compared& found,
                                       Tolerance tolerance, const Names& unsteady = {}) {
  core::OutputCheck check = conclude(expected, actual, names, found, unsteady);
  const auto look_again = [&] {
    check =
        or_skipping(check, {expected.session, expected.timed_plan()},
                    {actual.session, actual.timed_plan()}, found.ranges.pairs, names, tolerance);
  };
  if (read_unequally(expected, actual) && !actual.attempt("comparing outputs", look_again)) {
    return std::nullopt;
  }
  return check;
}

/// Compares what the head's code writes from the base's data. It has not been tried on that data,
/// so it runs as a checked copy. Empty where it does not fit the data, or strays.
std::optional<core::OutputCheck> check_on_data_of(const ReferenceRun& reference, Measurement& head,
                                                  Compared found, const Names& unsteady,
                                                  const SideNames& names, Tolerance tolerance) {
  const TimedPlan& data = reference.one->timed_plan();
  if (found.ranges.pairs.empty()) return std::nullopt;
  std::vector<RangePair> outputs = found.ranges.pairs;
  for (RangePair& pair : outputs) pair.second = pair.first;
  Gpu& gpu = head.session.gpu();
  std::optional<core::OutputCheck> check;
  for (const TimedPlan& moved : transplant(head.timed_plan(), data)) {
    CheckedRun run(gpu, moved.workload, {data.set_up, data.reset, moved.timed({})},
                   {false, data.checks.counting.least_unit});
    std::vector<OutputPair> pairs;
    for (const auto& pair : found.ranges.pairs) {
      pairs.push_back({{&reference.one->session.gpu(), reference.loaded.id, pair.first},
                       {&gpu, run.id(), pair.first},
                       is_read(*reference.one, pair.first)});
    }
    gpu.submit({{run.id(), data.checks.read_back}});
    OutputDiff diff(std::move(pairs), head.session.backend().compile, tolerance);
    diff.find_typical_sizes(OutputDiff::Among::changed);
    const Findings findings = run.run();
    gpu.submit({{run.id(), data.checks.read_back}});
    found.numbers = diff.finish();
    run.unload();
    if (findings.overrun) continue;
    check = or_unequal(judge_numbers(found, unsteady, names),
                       unequal_writes(*reference.one, findings, found.ranges, names));
    check = or_skipping(*check, {reference.one->session, data}, {head.session, moved}, outputs,
                        names, tolerance);
    check->detail = "on the base's inputs, " + check->detail;
    if (check->match != OutputMatch::different) break;
    check->detail += " (if their layout has changed, give both sides the same data)";
  }
  return check;
}

}  // namespace

std::optional<ReferenceRun> run_reference(Measurement& one, Random& random) {
  ReferenceRun run{&one};
  const bool ran = one.attempt("verifying", [&] {
    run.loaded = one.session.sampler().load(one.timed_plan());
    Output output = run_once(one, run.loaded, random);
    one.verify(run.loaded, output);
  });
  return ran ? std::optional(run) : std::nullopt;
}

bool verify_alone(Measurement& one, Random& random) {
  if (!one.timed_plan().checks.verify) return true;
  const auto run = run_reference(one, random);
  return run && one.attempt("verifying", [&] { one.session.sampler().unload(run->loaded); });
}

std::optional<core::OutputCheck> compare_with(const ReferenceRun& reference, Measurement& one,
                                              const SideNames& names,
                                              std::optional<double> tolerance, Random& random) {
  const Measurement& expected = *reference.one;
  const Tolerance allowed = tolerance_between(expected, one, tolerance);
  const auto found = run_beside(reference, one, names, allowed, random);
  return found ? judge(expected, one, names, *found, allowed) : std::nullopt;
}

bool differs_from_itself(const ReferenceRun& reference, std::optional<double> tolerance,
                         Random& random) {
  const Measurement& one = *reference.one;
  const auto unsteady = unsteady_outputs(reference, tolerance_between(one, one, tolerance), random);
  return !unsteady || !unsteady->empty();
}

bool check_outputs(Measurement& base, Measurement& head, std::optional<double> tolerance,
                   Random& random) {
  const SideNames names{"the base", "the head"};
  const Tolerance allowed = tolerance_between(base, head, tolerance);
  const auto reference = run_reference(base, random);
  if (!reference) return false;
  const auto found = run_beside(*reference, head, names, allowed, random);
  if (!found) {
    base.session.release();
    return false;
  }
  const auto unsteady = unsteady_beside(*reference, head, *found, allowed, random);
  if (!unsteady) return false;
  const auto judged = judge(base, head, names, *found, allowed, *unsteady);
  if (!judged) {
    base.session.release();
    return false;
  }
  core::OutputCheck check = *judged;
  if (check.match == OutputMatch::unchecked) {
    const bool same_code = have_same_code(base.timed_plan(), head.timed_plan());
    // A capture expects what it wrote itself, which says nothing once code or constants change.
    const bool unchanged =
        same_code && have_same_push_constants(base.timed_plan(), head.timed_plan());
    const Checks& checks = head.timed_plan().checks;
    const bool vouched_for =
        checks.verify && (head.record.common.calls > 0 ? unchanged : !checks.is_spot_check);
    const bool are_both_expected = vouched_for && base.timed_plan().checks.verify;
    const auto run_on_bases_inputs = [&] {
      check = check_on_data_of(*reference, head, *found, *unsteady, names, allowed).value_or(check);
    };
    if (!are_both_expected && !same_code &&
        have_different_inputs(base.timed_plan(), head.timed_plan()) &&
        !head.attempt("running it on the base's inputs", run_on_bases_inputs)) {
      base.session.release();
      return false;
    }
    if (vouched_for && check.match == OutputMatch::unchecked) {
      check.match = OutputMatch::verified;
      check.detail += ", but the head meets its expectation";
    }
  }
  head.record.common.output = std::move(check);
  return base.attempt("comparing outputs",
                      [&] { base.session.sampler().unload(reference->loaded); });
}

}  // namespace vkdyno::engine
