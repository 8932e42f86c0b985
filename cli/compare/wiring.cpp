#include "cli/compare/wiring.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "core/json/json.hpp"

namespace vkdyno::cli {

void Wiring::add(const core::Description& description) {
  for (const auto& [name, buffer] : description.buffers) {
    names_.insert(name);
    if (buffer.count) sizes_.insert(*buffer.count);
  }
  for (const auto& [name, image] : description.images) {
    names_.insert(name);
    sizes_.insert(image.size.begin(), image.size.end());
  }
  core::Description frame;
  for (core::DispatchSpec& step : description.all_steps()) {
    sizes_.insert(step.groups.begin(), step.groups.end());
    sizes_.insert(step.invocations.begin(), step.invocations.end());
    for (core::BindSpec& bound : step.bind | std::views::values | std::views::join) {
      names_.insert(bound.name);
      bound_.push_back(std::exchange(bound.name, "name"));
      bound.bytes.reset();
    }
    take_values(step.push);
    frame.steps.push_back({.push = step.push,
                           .push_bytes = step.push_bytes,
                           .bind = step.bind,
                           .repeat = step.repeat});
  }
  frame.uniforms = description.uniforms;
  take_values(frame.uniforms);
  frame.samplers = description.samplers;
  frame_ += core::to_json(frame);
}

void Wiring::take_values(core::Constants& constants) {
  for (core::Amount& value : constants | std::views::values | std::views::join) {
    constants_.push_back(std::exchange(value, core::Amount()));
  }
}

bool Wiring::is_like(const Wiring& later) const {
  return frame_ == later.frame_ && has_like_constants(later) && has_like_names(later);
}

bool Wiring::has_like_constants(const Wiring& later) const {
  const bool is_resized = sizes_ != later.sizes_;
  const auto is_alike = [&](const core::Amount& before, const core::Amount& after) {
    return before == after ||
           (is_resized && sizes_.contains(before) && later.sizes_.contains(after));
  };
  return std::ranges::equal(constants_, later.constants_, is_alike);
}

/// A new name must take the place of one that is gone, and of that one everywhere.
bool Wiring::has_like_names(const Wiring& later) const {
  std::map<std::string, std::string> new_names;
  std::map<std::string, std::string> old_names;
  const auto is_alike = [&](const std::string& before, const std::string& after) {
    return before == after || (!later.names_.contains(before) && !names_.contains(after) &&
                               new_names.emplace(before, after).first->second == after &&
                               old_names.emplace(after, before).first->second == before);
  };
  return std::ranges::equal(bound_, later.bound_, is_alike);
}

}  // namespace vkdyno::cli
