#include "engine/tune/referee.hpp"

#include <algorithm>
#include <format>
#include <numeric>

#include "core/base/units.hpp"
#include "core/work/selector.hpp"
#include "engine/measure/output_ranges.hpp"
#include "engine/measure/skipped_reads.hpp"

namespace vkdyno::engine {
namespace {

using core::Oracle;

/// Only the most common outputs stay on the device, and only with those is a setting compared.
constexpr std::size_t most_compared = 6;

constexpr SideNames beside_majority{"most settings", "this one"};

std::string name_of(const Candidate& candidate) {
  return candidate.choice.empty() ? "the kernel as it is written"
                                  : core::case_label("", candidate.choice);
}

std::string reason_from(const core::OutputCheck& check, bool other_is_right) {
  const bool differs = other_is_right && check.match == core::OutputMatch::different;
  return (differs ? "wrong output: " : "its output cannot be checked: ") + check.detail;
}

/// How many more bytes of the inputs `whole` reads. It is 0 if `part` reads more of any.
std::uint64_t further_input(const std::vector<Touched>& part, const std::vector<Touched>& whole) {
  if (part.size() != whole.size()) return 0;
  std::uint64_t more = 0;
  for (std::size_t i = 0; i < part.size(); ++i) {
    if (!part[i].counted || !whole[i].counted || part[i].written + whole[i].written > 0) continue;
    if (part[i].read > whole[i].read) return 0;
    more += whole[i].read - part[i].read;
  }
  return more;
}

}  // namespace

bool Referee::judge(Candidate& candidate, Standing standing) {
  Measurement& one = *candidate.measurement;
  if (outputs_.empty()) {
    standing_ = standing;
    const bool is_present = standing == Standing::chosen || standing == Standing::as_written;
    oracle_ = is_present ? Oracle::present : Oracle::majority;
    if (spec_.outputs == core::OutputRule::ignore) oracle_ = Oracle::none;
    const Checks& checks = one.timed_plan().checks;
    if (checks.verify && (!checks.is_spot_check || oracle_ == Oracle::none)) {
      oracle_ = Oracle::expectation;
    }
    return add_output(candidate) && is_vouched_for(candidate);
  }
  if (oracle_ == Oracle::none) {
    candidate.output = 0;
    return true;
  }

  const bool ran = sort_in(candidate);
  look_for_unread_input();
  return ran && is_vouched_for(candidate);
}

/// Fails a setting for which the expectation turned out to prove nothing.
bool Referee::is_vouched_for(Candidate& candidate) const {
  const Measurement& one = *candidate.measurement;
  if (oracle_ != Oracle::expectation || one.timed_plan().checks.verify) return true;
  candidate.status = core::Status::failed;
  candidate.reason = one.record.common.warnings.back();
  return false;
}

/// Finds the candidate's output among the known ones, or adds it.
bool Referee::sort_in(Candidate& candidate) {
  Measurement& one = *candidate.measurement;
  SideNames names = beside_majority;
  if (oracle_ == Oracle::present) names.expected = "the present setting";
  std::vector<std::size_t> order = by_count();
  order.resize(std::min(order.size(), most_compared));
  for (const std::size_t index : order) {
    KnownOutput& known = outputs_[index];
    if (!load(known)) continue;
    const auto check = compare_with(*known.run, one, names, spec_.output_tolerance, random_);
    if (!check) return false;
    if (oracle_ == Oracle::expectation || check->match == core::OutputMatch::equal) {
      candidate.output = index;
      ++known.count;
      return true;
    }
    candidate.differences[index] = *check;
    if (check->match == core::OutputMatch::different && index == order[0] && !known.is_unsteady) {
      known.is_unsteady = differs_from_itself(*known.run, spec_.output_tolerance, random_);
    }
  }

  return standing_ == Standing::chosen || add_output(candidate);
}

/// A newcomer takes the place of the rarest output that is loaded, so that early oddities cannot
/// keep the true majority out.
bool Referee::add_output(Candidate& candidate) {
  KnownOutput added{&candidate};
  if (!load(added)) return false;
  const bool compared = candidate.measurement->attempt("comparing outputs", [&] {
    for (KnownOutput& known : outputs_) {
      if (is_loaded(known)) look_for_gaps(known, added);
    }
  });
  if (!compared) return false;
  // The newcomer's output may yet become the majority's, and the earlier ones then need a reason.
  for (const KnownOutput& known : outputs_) {
    if (oracle_ != Oracle::majority || !is_loaded(known) || !is_loaded(added)) continue;
    if (const auto check = compare_with(added.run.value(), *known.first->measurement,
                                        beside_majority, spec_.output_tolerance, random_)) {
      known.first->differences[outputs_.size()] = *check;
    }
  }
  if (const auto order = by_count(); order.size() >= most_compared) {
    unload(outputs_[order[most_compared - 1]]);
  }
  candidate.output = outputs_.size();
  outputs_.push_back(std::move(added));
  return true;
}

void Referee::look_for_gaps(KnownOutput& one, KnownOutput& other) {
  for (KnownOutput* output : {&one, &other}) {
    if (output->coverage.empty()) {
      output->coverage = coverage_of(output->run.value(), spec_.output_tolerance);
    }
  }
  for (const auto& [part, whole] : {std::pair(&one, &other), {&other, &one}}) {
    if (!part->gap.empty()) continue;
    const auto gap = left_unwritten({part->run.value(), part->coverage},
                                    {whole->run.value(), whole->coverage}, spec_.output_tolerance);
    if (!gap) continue;
    part->gap = std::format("{} unchanged, which {} writes", *gap, name_of(*whole->first));
  }
}

const std::vector<Touched>& Referee::touched_by(KnownOutput& output) {
  if (output.touched) return *output.touched;
  std::vector<Touched>& touched = output.touched.emplace();
  if (output.first->has_failed()) return touched;
  Measurement& one = *output.first->measurement;
  one.attempt("counting what it reads", [&] {
    touched = count_reads({one.session, one.timed_plan()}).value_or(Findings()).buffers;
  });
  for (Touched& buffer : touched) buffer.read_bits = std::vector<std::uint32_t>();
  return touched;
}

/// Settings that drop the same tail of a sum agree, and may outnumber the right ones.
void Referee::look_for_unread_input() {
  const auto leading = leading_output();
  if (standing_ == Standing::chosen || outputs_.size() < 2 || !leading) return;
  KnownOutput& leader = outputs_[*leading];
  for (KnownOutput& other : outputs_) {
    if (&other == &leader || !leader.unread.empty()) continue;
    const bool has_first_values =
        standing_ == Standing::first_values && &other == &outputs_.front();
    if (has_first_values || (oracle_ == Oracle::present && other.challenges(leader))) {
      other.reads_less = further_input(touched_by(other), touched_by(leader)) > 0;
    }
    const std::uint64_t more = further_input(touched_by(leader), touched_by(other));
    if (more == 0) continue;
    leader.unread =
        std::format("{} less of the input than {}, whose output differs",
                    core::format_quantity(static_cast<double>(more), "B"), name_of(*other.first));
  }
}

bool Referee::is_loaded(const KnownOutput& output) {
  return output.run && output.device == output.first->measurement->session.current_device();
}

bool Referee::load(KnownOutput& output) {
  if (is_loaded(output)) return true;
  if (output.first->has_failed()) return false;
  output.run = run_reference(*output.first->measurement, random_);
  if (output.run) output.device = output.first->measurement->session.current_device();
  return output.run.has_value();
}

void Referee::unload(KnownOutput& output) {
  if (is_loaded(output)) output.first->measurement->session.sampler().unload(output.run->loaded);
  output.run.reset();
}

void Referee::unload() {
  for (KnownOutput& output : outputs_) unload(output);
}

/// The present setting's first, then the most common, and among equals the newest.
std::vector<std::size_t> Referee::by_count() const {
  std::vector<std::size_t> order(outputs_.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) {
    return std::pair(i == 0 && oracle_ == Oracle::present, outputs_[i].count);
  });
  return order;
}

/// The present setting's, or else the most common. Empty for a draw.
std::optional<std::size_t> Referee::leading_output() const {
  if (outputs_.empty()) return std::nullopt;
  if (oracle_ != Oracle::majority) return 0;
  const std::vector<std::size_t> order = by_count();
  if (order.size() > 1 && outputs_[order[0]].count == outputs_[order[1]].count) return std::nullopt;
  return order[0];
}

/// An output that challenges the defaults', and has no fault in sight.
const Referee::KnownOutput* Referee::rival_of_defaults() const {
  if (oracle_ != Oracle::present) return nullptr;
  const auto rival = std::ranges::find_if(outputs_, [&](const KnownOutput& one) {
    return one.challenges(outputs_[0]) && one.gap.empty() && !one.reads_less;
  });
  return rival == outputs_.end() ? nullptr : &*rival;
}

/// The plainest setting tends to be listed first, and may be the only one that does all the work.
bool Referee::outvotes_first_values() const {
  const KnownOutput& first = outputs_.front();
  return standing_ == Standing::first_values && leading_output() != 0 && first.gap.empty() &&
         !first.reads_less && !first.is_unsteady.value_or(false);
}

std::optional<std::size_t> Referee::right_output() const {
  const auto leading = leading_output();
  if (!leading) return std::nullopt;
  const KnownOutput& output = outputs_[*leading];
  const bool is_in_doubt = output.is_unsteady.value_or(false) || !output.gap.empty() ||
                           !output.unread.empty() || rival_of_defaults() != nullptr ||
                           outvotes_first_values() ||
                           (oracle_ == Oracle::majority && output.count == 1);
  return is_in_doubt ? std::nullopt : leading;
}

bool Referee::is_right(const Candidate& candidate) const {
  if (candidate.status != core::Status::ok || !candidate.output) return false;
  return oracle_ == Oracle::expectation || candidate.output == right_output();
}

std::string Referee::why_wrong(const Candidate& candidate) const {
  const auto right = right_output();
  // The first to give an output stands for those that gave it before the right one was known.
  const Candidate* first = candidate.output ? outputs_[*candidate.output].first : &candidate;
  const auto leading = leading_output();
  for (const Candidate* one : {&candidate, first}) {
    if (leading && one->differences.contains(*leading)) {
      return reason_from(one->differences.at(*leading), right.has_value());
    }
  }
  if (right) return "wrong output: it differs from that of most settings";
  std::string unchecked = "its output cannot be checked";
  if (first != &candidate)
    return std::format("{}: it equals that of {}", unchecked, name_of(*first));
  if (first->differences.empty()) return unchecked;
  const auto& [other, check] = *first->differences.begin();
  std::string reason = reason_from(check, false);
  const std::string_view most = beside_majority.expected;
  if (const std::size_t at = reason.find(most); at != std::string::npos) {
    reason.replace(at, most.size(), name_of(*outputs_.at(other).first));
  }
  return reason;
}

std::string Referee::doubt() const {
  if (outputs_.empty() || oracle_ == Oracle::expectation || right_output()) return {};
  const auto leading = leading_output();
  const auto is_unsteady = [](const KnownOutput& one) { return one.is_unsteady.value_or(false); };
  if (leading ? is_unsteady(outputs_[*leading]) : std::ranges::any_of(outputs_, is_unsteady)) {
    return "the kernel's output differs from run to run, so no setting can be checked; give "
           "`expect`, or --any-output to go by time alone";
  }
  if (writes_nothing(*outputs_[0].first->measurement)) {
    return std::format("the kernel writes {}; give `expect`, or --any-output",
                       describe_nothing(*outputs_[0].first->measurement));
  }
  const std::string remedy =
      "; `expect` the whole output, or give all the values of a right setting as "
      R"(`"chosen": [{"choice": {"NAME": VALUE}}]`)";
  const std::string advice =
      remedy + R"(. If a buffer should differ between settings, give it `"scratch": true`)";
  if (!leading) return "the settings give different outputs, and none is the most common" + advice;
  const KnownOutput& leader = outputs_[*leading];
  const bool is_present = oracle_ == Oracle::present;
  const std::string_view who = is_present ? "the kernel as it is written" : "most settings";
  const std::string_view ending = is_present ? "s" : "";
  if (!leader.gap.empty()) {
    return std::format("{} leave{} {}{}", who, ending, leader.gap, remedy);
  }
  if (!leader.unread.empty())
    return std::format("{} read{} {}{}", who, ending, leader.unread, remedy);
  if (const KnownOutput* rival = rival_of_defaults()) {
    if (rival->count == 1) return std::format("no other setting agrees with {}{}", who, advice);
    return std::format("{} settings, such as {}, agree on another output than that of {}{}",
                       rival->count, name_of(*rival->first), who, advice);
  }
  if (outvotes_first_values()) {
    return std::format(
        "most settings give another output than {}, which has each name's first value{}",
        name_of(*outputs_.front().first), advice);
  }
  return "only one distinct setting ran, so nothing confirms its output" + remedy;
}

bool Referee::needs(const Candidate& candidate) const {
  return candidate.output && outputs_[*candidate.output].first == &candidate;
}

}  // namespace vkdyno::engine
