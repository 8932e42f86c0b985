#include "engine/tune/space.hpp"

#include <algorithm>

#include "core/work/description_cases.hpp"
#include "engine/sources/shader/formula.hpp"

namespace vkdyno::engine {
namespace {

core::Work without_tuning(core::Work work, const core::Sweep& unset) {
  core::Description description = without_names(*work.description, unset);
  description.tune.clear();
  description.where.clear();
  description.chosen.clear();
  work.description = std::make_shared<const core::Description>(std::move(description));
  return work;
}

}  // namespace

core::Description without_names(core::Description description, const core::Sweep& tuned) {
  const auto is_tuned = [&](const core::Scalar& value) {
    const auto* formula = std::get_if<std::string>(&value);
    return formula != nullptr && std::ranges::any_of(tuned, [&](const auto& entry) {
             return mentions(*formula, entry.first);
           });
  };
  const auto strip = [&](core::DispatchSpec& step) {
    std::erase_if(step.defines, [&](const auto& define) { return is_tuned(define.second); });
    std::erase_if(step.spec,
                  [&](const auto& spec) { return std::ranges::any_of(spec.second, is_tuned); });
    if (std::ranges::any_of(step.local_size, is_tuned)) step.local_size.clear();
    if (step.subgroup_size && is_tuned(*step.subgroup_size)) step.subgroup_size.reset();
  };
  strip(description);
  std::ranges::for_each(description.steps, strip);
  return description;
}

SettingSpace::SettingSpace(const core::Work& work, core::Case shape, const ShaderTasks& tasks,
                           DeviceInfo info)
    : work_(work),
      shape_(std::move(shape)),
      tasks_(tasks),
      info_(std::move(info)),
      values_(work.description->tune) {
  std::erase_if(values_, [&](const auto& entry) { return shape_.params.contains(entry.first); });
  // The search's model cuts a dimension into low and high, so its values must be in order.
  for (auto& [name, values] : values_) {
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
  }
  const auto& chosen = work.description->chosen;
  const auto suited = std::ranges::find_if(chosen, [&](const core::Choice& entry) {
    return std::ranges::includes(shape_.params, entry.params);
  });
  if (suited != chosen.end()) {
    present_ = suited->choice;
    borrows_present_ = suited->overall;
  }
  std::erase_if(present_, [&](const auto& entry) { return !values_.contains(entry.first); });
  core::Sweep unset = values_;
  std::erase_if(unset, [&](const auto& entry) { return present_.contains(entry.first); });
  present_work_ = std::make_shared<const core::Work>(without_tuning(work, unset));
}

std::vector<std::size_t> SettingSpace::sizes() const {
  std::vector<std::size_t> sizes;
  for (const auto& [name, values] : values_) sizes.push_back(values.size());
  return sizes;
}

core::Params SettingSpace::choice_at(const stats::GridPoint& point) const {
  core::Params choice;
  for (const auto& [name, values] : values_)
    choice.emplace(name, values.at(point.at(choice.size())));
  return choice;
}

std::optional<stats::GridPoint> SettingSpace::point_of(const core::Params& choice) const {
  stats::GridPoint point;
  for (const auto& [name, values] : values_) {
    const auto given = choice.find(name);
    const auto at = given == choice.end() ? values.end() : std::ranges::find(values, given->second);
    if (at == values.end()) return std::nullopt;
    point.push_back(static_cast<std::uint16_t>(at - values.begin()));
  }
  return point;
}

core::Params SettingSpace::first_values() const {
  core::Params choice = core::chosen_for(*work_.description, shape_.params);
  std::erase_if(choice, [&](const auto& entry) { return !values_.contains(entry.first); });
  return choice;
}

core::Params SettingSpace::with_shape(core::Params choice) const {
  choice.insert(shape_.params.begin(), shape_.params.end());
  return choice;
}

bool SettingSpace::allows(const core::Params& choice) const {
  return !is_whole(choice) || where_holds(*work_.description, with_shape(choice), info_);
}

Task SettingSpace::task_for(const core::Params& choice) const {
  Task task =
      tasks_.of(is_whole(choice) ? work_ : *present_work_, {shape_.benchmark, with_shape(choice)});
  task.params = shape_.params;
  task.own = true;
  return task;
}

}  // namespace vkdyno::engine
