#include "compare/shader_changes.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/model/quantities.hpp"
#include "core/work/params.hpp"
#include "stats/compare/pooled.hpp"
#include "stats/estimate/estimate.hpp"

namespace vkdyno::compare {
namespace {

/// A shader with a base of zero has no relative change.
struct Changes {
  explicit Changes(std::span<const Affected> shaders) {
    for (const Affected& one : shaders) {
      absolute.push_back(one.head - one.base);
      if (one.base != 0) relative.push_back(absolute.back() / std::abs(one.base));
    }
  }

  std::vector<double> absolute;
  std::vector<double> relative;
};

std::optional<core::ChangeSizes> sizes_of(std::vector<double> changes) {
  if (changes.empty()) return std::nullopt;
  for (double& change : changes) change = std::abs(change);
  const stats::Description sizes = stats::description_of(changes);
  return core::ChangeSizes{sizes.min, sizes.max, sizes.mean, sizes.median};
}

core::ShaderGroup group_of(std::vector<Affected> shaders,
                           core::FunctionRef<std::string(std::size_t)> name_of) {
  Changes changes(shaders);
  core::ShaderGroup group{static_cast<int>(shaders.size()), sizes_of(std::move(changes.absolute)),
                          sizes_of(std::move(changes.relative))};
  const auto most = shaders.begin() + std::min<std::ptrdiff_t>(10, group.count);
  std::ranges::partial_sort(shaders, most, std::greater(), [](const Affected& one) {
    const double change = std::abs(one.head - one.base);
    return std::tuple(one.base == 0 ? HUGE_VAL : change / std::abs(one.base), change, ~one.shader);
  });
  for (const Affected& one : std::span(shaders.begin(), most))
    group.most.push_back({name_of(one.shader), one.base, one.head});
  return group;
}

}  // namespace

core::ShaderChanges summarize(std::span<const Affected> affected, core::Better better,
                              core::FunctionRef<std::string(std::size_t)> name_of) {
  core::ShaderChanges summary;
  std::vector<Affected> helped;
  std::vector<Affected> hurt;
  for (const Affected& one : affected) {
    summary.affected_base += one.base;
    summary.affected_head += one.head;
    ((one.head > one.base) == (better == core::Better::higher) ? helped : hurt).push_back(one);
  }
  summary.helped = group_of(std::move(helped), name_of);
  summary.hurt = group_of(std::move(hurt), name_of);
  if (affected.size() <= 3) return summary;
  const Changes changes(affected);
  summary.mean_change = stats::estimate(changes.absolute).interval;
  if (changes.relative.size() > 1)
    summary.mean_relative_change = stats::estimate(changes.relative).interval;
  return summary;
}

void summarize_folders(std::span<core::ComparisonRow> rows) {
  const auto kind_of = [](const core::Series& series) {
    return std::tie(series.device_id, series.variant, series.metric);
  };
  const auto name_of = [&](std::size_t i) {
    return core::case_label(rows[i].series.benchmark, rows[i].series.params);
  };
  struct Parts {
    std::int64_t count = 0;
    std::vector<Affected> affected;
  };
  std::map<decltype(kind_of(rows[0].series)), Parts> by_kind;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const core::ComparisonRow& row = rows[i];
    if (!row.exact || row.shaders || core::is_total(row.series)) continue;
    Parts& parts = by_kind[kind_of(row.series)];
    ++parts.count;
    if (row.head != row.base) parts.affected.push_back({i, row.base, row.head.value()});
  }
  for (core::ComparisonRow& total : rows) {
    if (!total.exact || !core::is_total(total.series)) continue;
    const Parts& parts = by_kind[kind_of(total.series)];
    // A filter may have left some parts out, and another job may have added strangers.
    if (total.series.params == core::Params{{"shaders", parts.count}}) {
      total.shaders = summarize(parts.affected, total.series.better, name_of);
    }
  }
}

}  // namespace vkdyno::compare
