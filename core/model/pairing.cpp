#include "core/model/pairing.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/model/quantities.hpp"

namespace vkdyno::core {
namespace {

using Results = std::vector<const Result*>;
using Partners = std::vector<std::optional<std::size_t>>;

/// By benchmark, the indices of its cases in the base and in the head.
using Places = std::map<std::string_view, std::array<std::vector<std::size_t>, 2>>;

std::string label_of(const auto& named) {
  return case_label(named.benchmark, named.params);
}

Places places_of(std::span<const Case> base, std::span<const Case> head) {
  Places places;
  for (std::size_t i = 0; i < base.size(); ++i) places[base[i].benchmark][0].push_back(i);
  for (std::size_t i = 0; i < head.size(); ++i) places[head[i].benchmark][1].push_back(i);
  return places;
}

/// In compile mode a case has two tasks, so it may be listed twice.
bool is_one_case(std::span<const Case> cases, std::span<const std::size_t> indices) {
  return std::ranges::all_of(indices, [&](std::size_t i) { return cases[i] == cases[indices[0]]; });
}

void match_lone_cases(std::span<const Case> base, std::span<const Case> head, const Places& places,
                      Partners& partners) {
  for (const auto& [benchmark, sides] : places) {
    const auto& [in_base, in_head] = sides;
    if (in_base.empty() || in_base.size() != in_head.size()) continue;
    if (!is_one_case(base, in_base) || !is_one_case(head, in_head)) continue;
    // The parameters of a total say what it sums, and different sums are not comparable.
    if (is_total({std::string(benchmark), base[in_base[0]].params})) continue;
    for (std::size_t i = 0; i < in_base.size(); ++i) partners[in_base[i]] = in_head[i];
  }
}

/// By their parameters, the places of those cases that are not `taken`.
std::map<Params, std::vector<std::size_t>> left_over(std::span<const Case> cases,
                                                     std::span<const std::size_t> indices,
                                                     const std::set<std::size_t>& taken) {
  std::map<Params, std::vector<std::size_t>> left;
  for (const std::size_t i : indices) {
    if (!taken.contains(i)) left[cases[i].params].push_back(i);
  }
  return left;
}

/// Where one side has gained a parameter, a case matches the only one that has all of its values.
void match_extended_cases(std::span<const Case> base, std::span<const Case> head,
                          const Places& places, Partners& partners) {
  // The search takes a step for each two cases that are left.
  constexpr std::size_t most_steps = 1'000'000;
  std::array<std::set<std::size_t>, 2> taken;
  for (std::size_t i = 0; i < partners.size(); ++i) {
    if (const auto partner = partners[i]) {
      taken[0].insert(i);
      taken[1].insert(*partner);
    }
  }
  for (const auto& [benchmark, sides] : places) {
    const auto in_base = left_over(base, sides[0], taken[0]);
    const auto in_head = left_over(head, sides[1], taken[1]);
    if (benchmark == total_benchmark || in_base.size() * in_head.size() > most_steps) continue;
    const auto only_match = [](const Params& params, const auto& others) {
      const auto fits = [&](const auto& other) { return extends(params, other.first); };
      return std::ranges::count_if(others, fits) == 1 ? &*std::ranges::find_if(others, fits)
                                                      : nullptr;
    };
    for (const auto& [params, from] : in_base) {
      const auto* to = only_match(params, in_head);
      if (to == nullptr || to->second.size() != from.size() ||
          only_match(to->first, in_base) == nullptr) {
        continue;
      }
      for (std::size_t i = 0; i < from.size(); ++i) partners[from[i]] = to->second[i];
    }
  }
}

/// Whether each benchmark that both sides have stands in the same places.
bool line_up(const Places& places) {
  return std::ranges::all_of(places, [](const auto& entry) {
    const auto& [in_base, in_head] = entry.second;
    return in_base.empty() || in_head.empty() || in_base == in_head;
  });
}

/// One side's cases, in the order in which they ran, each with its results.
struct Cases {
  explicit Cases(std::span<const Result* const> all) {
    std::map<std::string, std::size_t> indices;
    for (const Result* result : all) {
      const auto [entry, is_new] = indices.try_emplace(label_of(*result), names.size());
      if (is_new) {
        names.push_back({result->benchmark, result->params});
        results.emplace_back();
      }
      results[entry->second].push_back(result);
    }
  }

  std::vector<Case> names;
  std::vector<Results> results;
};

bool same_metric(const Result& a, const Result& b) {
  return a.metric == b.metric && (a.status != Status::ok || b.status != Status::ok ||
                                  (a.unit == b.unit && a.better == b.better));
}

void pair_metrics(const Results& base, Results head, std::vector<ResultPair>& pairs) {
  const auto broken =
      std::ranges::find_if(head, [](const Result* result) { return result->status != Status::ok; });
  const Result* stand_in = broken == head.end() ? nullptr : *broken;
  for (const Result* from : base) {
    const auto to = std::ranges::find_if(
        head, [&](const Result* result) { return same_metric(*from, *result); });
    pairs.push_back({from, to == head.end() ? stand_in : *to});
    if (to != head.end()) head.erase(to);
  }
  for (const Result* to : head) pairs.push_back({nullptr, to});
}

}  // namespace

bool extends(const Params& one, const Params& other) {
  return std::ranges::includes(one, other) || std::ranges::includes(other, one);
}

Partners match_cases(std::span<const Case> base, std::span<const Case> head, Matching matching) {
  std::multimap<std::string, std::size_t> in_head;
  for (std::size_t i = 0; i < head.size(); ++i) in_head.emplace(label_of(head[i]), i);
  Partners partners(base.size());
  for (std::size_t i = 0; i < base.size(); ++i) {
    if (const auto [equal, end] = in_head.equal_range(label_of(base[i])); equal != end) {
      partners[i] = in_head.extract(equal).mapped();
    }
  }
  const Places places = places_of(base, head);
  match_lone_cases(base, head, places, partners);
  match_extended_cases(base, head, places, partners);
  const bool some_left = std::ranges::count(partners, std::optional<std::size_t>()) > 0;
  if (matching == Matching::by_name_or_position && some_left && base.size() == head.size() &&
      line_up(places)) {
    for (std::size_t i = 0; i < base.size(); ++i) partners[i] = i;
  }
  return partners;
}

std::vector<ResultPair> pair_results(std::span<const Result* const> base,
                                     std::span<const Result* const> head, Matching matching) {
  const Cases from(base);
  Cases to(head);
  const Partners partners = match_cases(from.names, to.names, matching);
  std::vector<ResultPair> pairs;
  for (std::size_t i = 0; i < partners.size(); ++i) {
    pair_metrics(from.results[i],
                 partners[i] ? std::exchange(to.results[*partners[i]], {}) : Results(), pairs);
  }
  for (const Results& unmatched : to.results) pair_metrics({}, unmatched, pairs);
  return pairs;
}

std::vector<ResultPair> pair_sides(std::span<const Result> results) {
  Results base;
  Results head;
  for (const Result& result : results) (result.side == Side::base ? base : head).push_back(&result);
  return pair_results(base, head, Matching::by_name_or_position);
}

}  // namespace vkdyno::core
