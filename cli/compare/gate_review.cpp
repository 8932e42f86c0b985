#include "cli/compare/gate_review.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

#include "compare/compare.hpp"
#include "core/base/text.hpp"
#include "core/model/pairing.hpp"
#include "core/model/quantities.hpp"

namespace vkdyno::cli {
namespace {

using core::OutputMatch;

/// Buffers that grow by less than this fraction have gained padding or a field, not more data.
constexpr double least_growth = 0.01;

std::string label_of(const auto& named) {
  return core::case_label(named.benchmark, named.params);
}

OutputMatch match_of(const core::ComparisonRow& row) {
  return row.output ? row.output->match : OutputMatch::unchecked;
}

/// By what fraction the buffers that both sides have are larger on the head, apart from scratch.
double growth(const core::Result& base, const core::Result& head, const KernelChange& change) {
  double before = 0;
  double after = 0;
  for (const core::BufferUse& use : base.buffers) {
    const auto later = std::ranges::find(head.buffers, use.name, &core::BufferUse::name);
    if (later == head.buffers.end() || change.scratch.contains(use.name)) continue;
    before += static_cast<double>(use.bytes);
    after += static_cast<double>(later->bytes);
  }
  return before > 0 ? after / before - 1 : 0;
}

double touched_share(const core::Result& result) {
  double touched = 0;
  double bytes = 0;
  for (const core::BufferUse& use : result.buffers) {
    touched += static_cast<double>(std::max(use.read, use.written));
    bytes += static_cast<double>(use.bytes);
  }
  return bytes > 0 ? touched / bytes : 1;
}

bool is_edit(const KernelChange& change, core::ResultPair sides, bool is_resized) {
  // An edit of comments leaves the hash as it was.
  if ((change.code && sides.base->shader_hash != sides.head->shader_hash) || change.wiring) {
    return true;
  }
  // A dispatch has to follow the size of its data.
  return is_resized ? touched_share(*sides.head) < 0.9 * touched_share(*sides.base)
                    : change.dispatch_sizes;
}

}  // namespace

GateReview::GateReview(Scope scope, const core::JobSpec& spec, const MatchedCases& cases,
                       Renames renames)
    : scope_(scope), renames_(std::move(renames)) {
  const auto& [base, head, partners] = cases;
  std::set<std::string_view> keeps_a_case;
  for (std::size_t i = 0; i < base.size(); ++i) {
    const auto partner = partners[i];
    if (!partner) continue;
    if (core::extends(base[i].params, head[*partner].params)) {
      keeps_a_case.insert(base[i].benchmark);
    } else {
      reshaped_.insert(label_of(base[i]));
    }
  }
  const Kernels in_base = kernels_of(spec.base->benchmarks);
  for (const auto& [name, later] : kernels_of(spec.head->benchmarks)) {
    const auto found = in_base.find(name);
    if (found == in_base.end()) continue;
    const KernelChange& change = changes_[name] = change_between(found->second, later);
    const bool has_changed = change.code || change.wiring || change.dispatch_sizes;
    if (has_changed && !keeps_a_case.contains(name)) without_case_.insert(name);
  }
}

void GateReview::apply(core::Job& job, bool any_output) {
  if (any_output) renames_.replaced.clear();
  if (!job.comparison) return;
  for (const core::ComparisonRow& row : job.comparison->rows) {
    // An only case with other values still does the same work, if it writes the same.
    if (match_of(row) == OutputMatch::equal) without_case_.erase(row.series.benchmark);
  }
  if (scope_ != Scope::gate) return;

  std::map<std::string, core::ResultPair> results;
  for (const core::ResultPair pair : core::pair_sides(job.results)) {
    if (pair.base != nullptr && pair.head != nullptr) results.emplace(label_of(*pair.base), pair);
  }
  for (const core::ComparisonRow& row : job.comparison->rows) {
    const auto found = results.find(label_of(row.series));
    if (row.head && found != results.end()) review(row, found->second, any_output);
  }
  for (const std::string& name : without_row_) without_output_.erase(name);
  for (const std::string& name : judged_) {
    without_output_.erase(name);
    without_row_.erase(name);
  }
  drop_rows(job);
}

void GateReview::review(const core::ComparisonRow& row, core::ResultPair sides, bool any_output) {
  const std::string& name = row.series.benchmark;
  const std::string label = label_of(row.series);
  const KernelChange& change = changes_[name];
  const bool is_dropped = did_other_work(row, *sides.base, *sides.head, change);
  if (is_dropped) (reshaped_.contains(label) ? dropped_ : resized_).insert(label);
  // A compile-only job has no outputs.
  if (!row.output || any_output || without_case_.contains(name)) return;
  if (!is_edit(change, sides, resized_.contains(label))) return;
  if (match_of(row) == OutputMatch::unchecked) {
    without_output_.insert(name);
    return;
  }
  // New code needs a time, and only an expectation says what is right for another size.
  const bool needs_row = change.code || match_of(row) != OutputMatch::verified;
  (is_dropped && needs_row ? without_row_ : judged_).insert(name);
}

bool GateReview::did_other_work(const core::ComparisonRow& row, const core::Result& base,
                                const core::Result& head, const KernelChange& change) const {
  const bool is_compared =
      match_of(row) == OutputMatch::equal || match_of(row) == OutputMatch::different;
  const double grown = growth(base, head, change);
  if (reshaped_.contains(label_of(base))) {
    return !is_compared ||
           (match_of(row) == OutputMatch::different && std::abs(grown) > least_growth);
  }
  const bool has_other_images = row.output && change.image_sizes;
  if (!change.code) return has_other_images || std::abs(grown) > least_growth;
  // Smaller buffers may be the edit itself, as with narrower floats, and they excuse no slowdown.
  return !is_compared && (has_other_images || grown > least_growth);
}

void GateReview::drop_rows(core::Job& job) const {
  if (dropped_.empty() && resized_.empty()) return;
  std::erase_if(job.results, [&](const core::Result& one) {
    // The total of a capture holds the times that are taken out.
    const bool is_sum = core::is_total(one) && one.calls > 0;
    return one.side == core::Side::base &&
           (is_sum || dropped_.contains(label_of(one)) || resized_.contains(label_of(one)));
  });
  job.comparison = compare::compare_sides(job);
}

void GateReview::explain(core::Comparison& comparison) const {
  comparison.unchecked_edits = unchecked_edits();
  for (core::Unmatched& item : comparison.missing) {
    if (resized_.contains(label_of(item.series))) item.reason = "its sizes changed";
  }
}

std::vector<std::string> GateReview::unchecked_edits() const {
  std::set<std::string> all;
  for (const auto* names :
       {&without_case_, &without_row_, &without_output_, &renames_.lost, &renames_.replaced}) {
    all.insert(names->begin(), names->end());
  }
  return {all.begin(), all.end()};
}

std::vector<std::string> GateReview::notes() const {
  std::vector<std::string> all;
  const auto add = [&](const std::set<std::string>& names, std::format_string<std::string> text) {
    if (!names.empty()) all.push_back(std::format(text, core::some_of(names)));
  };
  std::set<std::string> renamed;
  for (const auto& [earlier, later] : renames_.new_names) {
    renamed.insert(std::format("{} -> {}", earlier, later));
  }
  add(renamed, "Renamed since the base: {}.");
  add(dropped_, "Only the base has {}.");
  add(resized_, "The time of {} is not compared, since the amount of data changed.");
  add(without_case_,
      "The edit of {} is unchecked, since all its cases changed too: keep one of the earlier "
      "cases, or change the parameters in a step of their own.");
  add(without_row_,
      "The edit of {} is unchecked, since its sizes changed too: change them in a step of their "
      "own, or give --any-output.");
  add(without_output_,
      "The edit of {} is unchecked, since its outputs do not compare: change inputs in a step of "
      "their own and sizes through `params`, `expect` the whole output, or give --any-output.");
  add(renames_.lost,
      "The edit of {} is unchecked, since no one kernel takes its place: rename or remove it in a "
      "step of its own.");
  add(renames_.replaced,
      "A new kernel may be an edit of {}, which is gone: `git add` a renamed file, rename it in a "
      "step of its own, or give --any-output if they are unrelated.");
  return all;
}

}  // namespace vkdyno::cli
