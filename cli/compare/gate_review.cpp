#include "cli/compare/gate_review.hpp"

#include <format>
#include <map>

#include "compare/compare.hpp"
#include "core/base/text.hpp"
#include "core/model/pairing.hpp"
#include "core/work/description.hpp"

namespace vkdyno::cli {
namespace {

using core::OutputMatch;

/// In anything but its parameters.
bool is_redescribed(const core::Work& base, const core::Work& head) {
  if (!base.description || !head.description) return false;
  core::Description earlier = *base.description;
  earlier.shapes = head.description->shapes;
  return earlier != *head.description;
}

OutputMatch match_of(const core::ComparisonRow& row) {
  return row.output ? row.output->match : OutputMatch::unchecked;
}

}  // namespace

GateReview::GateReview(const core::JobSpec& spec, std::span<const core::Case> base,
                       std::span<const core::Case> head,
                       std::span<const std::optional<std::size_t>> partners) {
  std::map<std::string_view, bool> keeps_a_case;
  for (std::size_t i = 0; i < base.size(); ++i) {
    const auto partner = partners[i];
    const bool is_kept = partner && core::extends(base[i].params, head[*partner].params);
    keeps_a_case[base[i].benchmark] |= is_kept;
    if (partner && !is_kept) reshaped_.insert(core::case_label(base[i].benchmark, base[i].params));
  }
  std::map<std::string_view, const core::Work*> in_base;
  for (const core::Work& work : spec.base->benchmarks) in_base.emplace(work.name, &work);
  for (const core::Work& work : spec.head->benchmarks) {
    const auto earlier = in_base.find(work.name);
    const auto keeps = keeps_a_case.find(work.name);
    if (earlier == in_base.end() || keeps == keeps_a_case.end()) continue;
    const bool has_other_files = earlier->second->files != work.files;
    const bool has_other_description = is_redescribed(*earlier->second, work);
    if (!keeps->second && (has_other_files || has_other_description)) {
      without_case_.insert(work.name);
    } else if (has_other_files && has_other_description) {
      rewritten_.insert(work.name);
    }
  }
}

void GateReview::apply(core::Job& job) {
  if (!job.comparison) return;
  const bool asks_for_equal = job.request->outputs == core::OutputRule::equal;
  std::set<std::string> checked;
  for (const core::ComparisonRow& row : job.comparison->rows) {
    const std::string& name = row.series.benchmark;
    // An only case with other values still does the same work, if it writes the same.
    if (match_of(row) == OutputMatch::equal) without_case_.erase(name);
    if (match_of(row) != OutputMatch::unchecked) checked.insert(name);
    if (row.output && asks_for_equal && rewritten_.contains(name)) without_output_.insert(name);
  }
  std::erase_if(without_output_, [&](const std::string& name) { return checked.contains(name); });
  drop_other_work(job);
}

void GateReview::drop_other_work(core::Job& job) {
  for (const core::ComparisonRow& row : job.comparison->rows) {
    std::string label = core::case_label(row.series.benchmark, row.series.params);
    const bool is_compared =
        match_of(row) == OutputMatch::equal || match_of(row) == OutputMatch::different;
    if (row.head && !is_compared && reshaped_.contains(label)) dropped_.insert(std::move(label));
  }
  if (dropped_.empty()) return;
  std::erase_if(job.results, [&](const core::Result& one) {
    return one.side == core::Side::base &&
           dropped_.contains(core::case_label(one.benchmark, one.params));
  });
  job.comparison = compare::compare_sides(job);
}

std::vector<std::string> GateReview::notes() const {
  std::vector<std::string> all;
  if (!dropped_.empty())
    all.push_back(std::format("Only the base has {}.", core::some_of(dropped_)));
  if (!without_case_.empty()) {
    all.push_back(std::format(
        "The edit of {} is unchecked, since all its cases changed too: keep one of the earlier "
        "cases, or change the parameters in a step of their own.",
        core::some_of(without_case_)));
  }
  if (!without_output_.empty()) {
    all.push_back(std::format(
        "The edit of {} is unchecked, since its outputs no longer compare: change the shader and "
        "its description in separate steps, or give --any-output.",
        core::some_of(without_output_)));
  }
  return all;
}

}  // namespace vkdyno::cli
