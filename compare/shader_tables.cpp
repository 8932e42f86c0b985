#include "compare/shader_tables.hpp"

#include <algorithm>
#include <format>
#include <future>
#include <set>

#include "compare/shader_changes.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/model/corpus.hpp"

namespace vkdyno::compare {
namespace {

using core::ShaderTable;
using core::Status;
using Row = ShaderTable::Row;

ShaderTable take_table(Side& side) {
  ShaderTable table = core::shader_table_from_csv(std::exchange(side.shader_table, {}));
  table.sort();
  return table;
}

std::set<std::string> archives_of(const ShaderTable& table) {
  std::set<std::string> archives;
  for (const Row& row : table.rows) archives.insert(archives.end(), row.archive);
  return archives;
}

bool share_a_pipeline(const ShaderTable& one, const ShaderTable& other) {
  std::set<std::string_view> pipelines;
  for (const Row& row : one.rows) pipelines.insert(row.pipeline);
  return std::ranges::any_of(other.rows,
                             [&](const Row& row) { return pipelines.contains(row.pipeline); });
}

/// The two tables of a pair, with their rows matched by name.
class Tables {
 public:
  explicit Tables(Pair& pair) {
    const bool large = pair.head->shader_table.size() > 1'000'000;
    auto head = std::async(large ? std::launch::async : std::launch::deferred, take_table,
                           std::ref(*pair.head));
    base_ = take_table(*pair.base);
    head_ = head.get();
    const auto base_archives = archives_of(base_);
    head_archives_ = archives_of(head_);
    // Where each side has just one archive, it may have been renamed.
    if (base_archives.size() == 1 && head_archives_.size() == 1 &&
        base_archives != head_archives_ && share_a_pipeline(base_, head_)) {
      for (Row& row : head_.rows) row.archive = *base_archives.begin();
      head_archives_ = base_archives;
    }
    match_rows();
  }

  std::size_t shared() const { return shared_.size(); }
  const std::vector<std::string>& metrics() const { return base_.metrics; }

  std::size_t affected() const { return core::differing_shaders(base_, head_).size(); }

  /// One metric over the shared shaders.
  struct Column {
    std::array<double, 2> shared{};    ///< The base's total and the head's.
    std::array<double, 2> unshared{};  ///< Likewise over the shaders that the other side lacks.
    std::vector<Affected> affected;
  };

  std::optional<Column> column(const std::string& metric) const {
    const auto in_base =
        static_cast<std::size_t>(std::ranges::find(base_.metrics, metric) - base_.metrics.begin());
    const auto in_head =
        static_cast<std::size_t>(std::ranges::find(head_.metrics, metric) - head_.metrics.begin());
    if (in_base == base_.metrics.size() || in_head == head_.metrics.size()) return std::nullopt;
    Column column;
    for (std::size_t i = 0; i < shared_.size(); ++i) {
      const Affected one{i, shared_[i].first->value(in_base), shared_[i].second->value(in_head)};
      column.shared[0] += one.base;
      column.shared[1] += one.head;
      if (one.base != one.head) column.affected.push_back(one);
    }
    for (const auto& [base, head] : unshared_) {
      if (base != nullptr) column.unshared[0] += base->value(in_base);
      if (head != nullptr) column.unshared[1] += head->value(in_head);
    }
    return column;
  }

  std::string name_of(std::size_t shared_index) const {
    return shared_[shared_index].first->name();
  }

  /// A pair for each shader that is not `ok` on both sides, modelled on the pair of the tables.
  void add_unshared(const Pair& model, std::vector<Pair>& pairs) const {
    for (const auto& [base, head] : unshared_) {
      Pair& pair = pairs.emplace_back(Pair{.series = model.series, .paired = model.paired});
      static_cast<core::Quantity&>(pair.series) = {.benchmark = (base ? base : head)->name(),
                                                   .metric = std::string(core::shader_count_metric),
                                                   .better = core::Better::higher};
      pair.series.id = 0;
      if (base != nullptr) pair.base = side_of(*base);
      if (head != nullptr) pair.head = side_of(*head);
      // A CSV file has no row for a pipeline that did not compile.
      if (head == nullptr && head_archives_.contains(base->archive)) {
        pair.head = side_of({.status = Status::failed, .reason = "it has no statistics"});
      }
    }
  }

 private:
  static Side side_of(const Row& row) {
    Side side{.status = row.status, .reason = row.reason, .exact = true};
    if (row.status == Status::ok) side.estimates.push_back({{1}});
    return side;
  }

  void match_rows() {
    auto base = base_.rows.cbegin();
    auto head = head_.rows.cbegin();
    while (base != base_.rows.end() || head != head_.rows.end()) {
      auto order =
          base == base_.rows.end() ? std::strong_ordering::greater : std::strong_ordering::less;
      if (base != base_.rows.end() && head != head_.rows.end())
        order = core::compare_names(*base, *head);
      const Row* from = std::is_lteq(order) ? &*base++ : nullptr;
      const Row* to = std::is_gteq(order) ? &*head++ : nullptr;
      const bool both = from != nullptr && to != nullptr && from->status == Status::ok &&
                        to->status == Status::ok;
      (both ? shared_ : unshared_).emplace_back(from, to);
    }
    explain_unshared();
  }

  /// A pipeline that did not compile has one row, with no stage. It stands for all the shaders that
  /// the other side got from that pipeline.
  void explain_unshared() {
    using Key = std::pair<std::string_view, std::string_view>;
    std::array<std::map<Key, const Row*>, 2> omitted;
    for (const auto& [base, head] : unshared_) {
      if (base && !head && base->status != Status::ok)
        omitted[0][{base->archive, base->pipeline}] = base;
      if (head && !base && head->status != Status::ok)
        omitted[1][{head->archive, head->pipeline}] = head;
    }
    std::set<const Row*> explaining;
    const auto explain = [&](const Row* compiled, const Row*& other, std::size_t other_side) {
      if (other != nullptr || compiled->status != Status::ok) return;
      const auto found = omitted.at(other_side).find({compiled->archive, compiled->pipeline});
      if (found != omitted.at(other_side).end()) explaining.insert(other = found->second);
    };
    for (auto& [base, head] : unshared_) {
      explain(base, head, 1);
      explain(head, base, 0);
    }
    std::erase_if(unshared_, [&](const auto& rows) {
      return (!rows.first || !rows.second) &&
             explaining.contains(rows.first ? rows.first : rows.second);
    });
  }

  ShaderTable base_;
  ShaderTable head_;
  std::set<std::string> head_archives_;
  /// The base's row and the head's. Either may be null in `unshared_`.
  std::vector<std::pair<const Row*, const Row*>> shared_;
  std::vector<std::pair<const Row*, const Row*>> unshared_;
};

bool has_values(const Pair& pair) {
  return pair.base && pair.head && !pair.base->estimates.empty() && !pair.head->estimates.empty();
}

/// Takes the shaders that the other side lacks out of a total.
void narrow(Side& side, double shared, double unshared) {
  if (side.exact) side.estimates = {{{shared}}};
  for (double& round : side.rounds) round -= unshared;
  if (side.exact) return;
  for (stats::JobEstimate& estimate : side.estimates) {
    estimate.value -= unshared;
    if (auto& interval = estimate.interval)
      interval = {interval->low - unshared, interval->high - unshared};
  }
}

/// Narrows the corpus's totals, and returns the metrics that have one.
std::set<std::string> narrow_totals(const Tables& tables, const core::Series& corpus,
                                    std::span<Pair> pairs) {
  const auto place = [](const core::Series& series) {
    return std::tie(series.benchmark, series.device_id, series.variant);
  };
  std::set<std::string> judged;
  for (Pair& total : pairs) {
    if (place(total.series) != place(corpus) || !has_values(total)) continue;
    const auto column = tables.column(total.series.metric);
    if (!column) continue;
    judged.insert(total.series.metric);
    narrow(*total.base, column->shared[0], column->unshared[0]);
    narrow(*total.head, column->shared[1], column->unshared[1]);
    total.head->definition = total.base->definition;
    total.shaders = summarize(column->affected, total.series.better,
                              [&](std::size_t i) { return tables.name_of(i); });
    if (tables.shared() == 0)
      total.head = {.status = Status::failed, .reason = "it has none of the base's shaders"};
  }
  return judged;
}

/// "name 3 -> 5" for each statistic that has changed, and that has no pair to give it a verdict.
std::vector<std::string> unjudged_changes(const Tables& tables, const std::set<std::string>& judged,
                                          const std::string& subject) {
  std::vector<std::string> changes;
  for (const std::string& metric : tables.metrics()) {
    const auto column = judged.contains(metric) ? std::nullopt : tables.column(metric);
    if (!column || column->affected.empty()) continue;
    changes.push_back(
        std::format("{} of {}: {} -> {}", metric, subject, column->shared[0], column->shared[1]));
  }
  return changes;
}

}  // namespace

void compare_shader_tables(std::vector<Pair>& pairs) {
  std::vector<Pair> added;
  std::vector<std::string> unjudged;
  std::vector<std::string> recompiled;  // Single shaders whose code has changed.
  Pair* last = nullptr;
  for (Pair& pair : pairs) {
    if (!pair.base || !pair.head || pair.base->shader_table.empty() ||
        pair.head->shader_table.empty())
      continue;
    last = &pair;
    const std::string subject = core::case_label(pair.series.benchmark, pair.series.params);
    try {
      const Tables tables(pair);
      std::set<std::string> judged;
      if (pair.series.metric == core::shader_count_metric) {
        judged = narrow_totals(tables, pair.series, pairs);
        pair.notes.push_back(std::format("{}: {} affected, of {} that both sides have.", subject,
                                         core::counted(tables.affected(), "shader"),
                                         tables.shared()));
      } else if (tables.affected() > 0) {
        recompiled.push_back(subject);
      }
      std::ranges::move(unjudged_changes(tables, judged, subject), std::back_inserter(unjudged));
      tables.add_unshared(pair, added);
    } catch (const core::Error& error) {
      // Any client can report a result, and a stored job must stay readable.
      pair.notes.push_back(
          std::format("The shaders of {} cannot be compared: {}", subject, error.what()));
    }
  }
  if (!recompiled.empty())
    last->notes.push_back(
        std::format("The machine code differs in {}.", core::some_of(recompiled)));
  if (!unjudged.empty()) {
    last->notes.push_back(std::format(
        "No verdict, for want of a known direction (see --better): {}.", core::some_of(unjudged)));
  }
  std::ranges::move(added, std::back_inserter(pairs));
}

}  // namespace vkdyno::compare
