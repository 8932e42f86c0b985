#include "engine/tune/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <tuple>

#include "core/base/text.hpp"

namespace vkdyno::engine {
namespace {

constexpr double confidence = 0.95;

core::Result time_of(const Candidate& finalist) {
  return finalist.measurement->record.results(false).front();
}

class Ranking {
 public:
  Ranking(Screening& screening, const Heat* heat) : screening_(screening), heat_(heat) {
    if (!screening.has_right_setting()) return;
    for (const Candidate* leader : screening.leaders()) {
      best_screened_ = std::min(best_screened_, leader->seconds.value_or(INFINITY));
      if (heat == nullptr || leader->measurement.get() == heat->winner) {
        winner_ = leader;
        break;
      }
    }
  }

  /// Among settings with the winner's code, one that names its values is preferred.
  std::optional<core::Params> winner() const {
    if (winner_ == nullptr) return std::nullopt;
    if (screening_.space().is_whole(winner_->choice)) return winner_->choice;
    for (const auto& [choice, candidate] : screening_.candidates()) {
      if (candidate.same_as == winner_) return choice;
    }
    return winner_->choice;
  }

  /// How far a right setting is behind the winner. Only a finalist's lag has an interval.
  std::optional<Lag> lag(const Candidate* candidate) const {
    if (candidate == nullptr || winner_ == nullptr) return std::nullopt;
    if (candidate == winner_) return Lag{};
    if (is_finalist(*candidate)) return lag_of(*candidate->measurement, *heat_->winner, confidence);
    if (heat_ != nullptr) {
      const auto raced = heat_->lags.find(candidate->measurement.get());
      if (raced != heat_->lags.end()) return Lag{raced->second, -1, INFINITY};
    }
    // The winner's own first samples may have been disturbed, and it has since matched the best.
    return Lag{*candidate->seconds / best_screened_ - 1, -1, INFINITY};
  }

  std::vector<core::RankedSetting> settings() const {
    std::vector<core::RankedSetting> all;
    for (const auto& [choice, candidate] : screening_.candidates()) {
      const Candidate& original = candidate.original();
      if (original.seconds || original.status != core::Status::ok)
        all.push_back(entry_of(candidate));
    }
    const auto best = winner();
    std::ranges::stable_sort(all, {}, [&](const core::RankedSetting& entry) {
      return std::tuple(entry.choice != best, entry.status != core::Status::ok, !entry.tied,
                        entry.value.value_or(0));
    });
    return all;
  }

 private:
  bool is_finalist(const Candidate& candidate) const {
    return heat_ != nullptr &&
           std::ranges::count(heat_->contenders, candidate.measurement.get()) > 0;
  }

  core::RankedSetting entry_of(const Candidate& candidate) const {
    const Candidate& original = candidate.original();
    core::RankedSetting entry{candidate.choice, original.status, original.reason};
    if (candidate.same_as != nullptr) entry.same_as = original.choice;
    if (original.status == core::Status::ok && !screening_.referee().is_right(original)) {
      entry.status = core::Status::failed;
      entry.reason = screening_.referee().why_wrong(original);
    }
    entry.reason = std::string(core::first_bytes(entry.reason, core::max_setting_reason));
    if (entry.status != core::Status::ok) return entry;

    // Times of different stages are comparable only through the winner, which ran in all of them.
    entry.value = original.seconds;
    if (winner_ != nullptr && is_finalist(*winner_)) {
      entry.value = time_of(*winner_).value.value() * (1 + lag(&original)->mean);
    }
    entry.statistics = original.statistics;
    entry.tied = &original == winner_;
    if (is_finalist(original)) {
      const core::Result time = time_of(original);
      entry.value = time.value;
      entry.interval = time.interval;
      // One that is far behind is no tie, however little a noisy device can show.
      const Lag behind = *lag(&original);
      entry.tied = behind.low < tie_margin && behind.mean < 10 * tie_margin;
    }
    return entry;
  }

  Screening& screening_;
  const Heat* heat_;
  const Candidate* winner_ = nullptr;
  double best_screened_ = INFINITY;
};

std::string why_no_winner(const Screening& screening) {
  if (screening.size() == 0) return "`where` allows no setting";
  if (std::string doubt = screening.referee().doubt(); !doubt.empty()) {
    const SettingSpace& space = screening.space();
    if (screening.referee().oracle() == core::Oracle::majority && !space.present().empty() &&
        !space.borrows_present()) {
      doubt.insert(
          0, std::format("the present setting, {}, {}, and ", core::case_label("", space.present()),
                         screening.present() ? "cannot run" : "lacks values"));
    }
    return doubt;
  }
  return screening.tried() == 0 ? "no setting was tried"
                                : "none of the settings ran and gave the right output";
}

}  // namespace

std::optional<core::Params> best_after_race(std::span<const RacedShape> shapes,
                                            core::Params screened) {
  std::vector<Ranking> rankings;
  std::vector<core::Params> choices;
  for (const auto& [screening, heat] : shapes) {
    const auto winner = rankings.emplace_back(*screening, heat).winner();
    if (winner && screening->space().is_whole(*winner)) choices.push_back(*winner);
  }
  choices.push_back(std::move(screened));
  const auto loss_of = [&](const core::Params& choice) {
    double loss = 0;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      const auto lag = rankings[i].lag(shapes[i].screening->find_right(choice));
      loss += lag ? std::log1p(std::max(lag->mean, 0.0)) : INFINITY;
    }
    return loss;
  };
  const core::Params& best = *std::ranges::min_element(choices, {}, loss_of);
  return std::isfinite(loss_of(best)) ? std::optional(best) : std::nullopt;
}

core::Tuning tuning_of(Screening& screening, const Heat* heat,
                       const std::optional<core::Params>& overall, std::size_t most_ranked) {
  const Ranking ranking(screening, heat);
  core::Tuning tuning{.benchmark = screening.space().shape().benchmark,
                      .params = screening.space().shape().params,
                      .winner = ranking.winner(),
                      .present = screening.present(),
                      .overall = overall,
                      .checked_against = screening.referee().oracle(),
                      .settings = screening.size(),
                      .tried = screening.tried(),
                      .raced = heat != nullptr,
                      .ranking = ranking.settings()};
  if (!tuning.winner) tuning.reason = why_no_winner(screening);
  if (const auto gain =
          ranking.lag(tuning.present ? screening.find_right(*tuning.present) : nullptr)) {
    tuning.gain = gain->mean;
    if (std::isfinite(gain->high)) tuning.gain_interval = {gain->low, gain->high};
  }
  if (const auto loss = ranking.lag(overall ? screening.find_right(*overall) : nullptr)) {
    tuning.overall_loss = loss->mean;
  }

  // The slowest go first, and then those that cannot win.
  auto& settings = tuning.ranking;
  if (settings.size() > most_ranked) {
    const auto right = std::ranges::count(settings, core::Status::ok, &core::RankedSetting::status);
    const auto excess = static_cast<std::ptrdiff_t>(settings.size() - most_ranked);
    const auto kept = std::max(right - excess, std::min(right, std::ssize(settings) - excess) / 2);
    settings.erase(settings.begin() + std::max<std::ptrdiff_t>(kept, right > 0 ? 1 : 0),
                   settings.begin() + right);
    settings.resize(std::min(settings.size(), most_ranked));
  }
  return tuning;
}

}  // namespace vkdyno::engine
