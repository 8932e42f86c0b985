#include "cli/work/chosen.hpp"

#include <algorithm>
#include <format>

#include <unistd.h>

#include "cli/exit.hpp"
#include "cli/work/json_edit.hpp"
#include "cli/work/work.hpp"
#include "core/base/text.hpp"
#include "core/json/json.hpp"
#include "core/os/disk.hpp"
#include "core/work/description_cases.hpp"
#include "engine/sources/shader/formula.hpp"
#include "engine/tune/space.hpp"

namespace vkdyno::cli {
namespace {

namespace fs = std::filesystem;

/// A constant's present value must be known, since the other values are checked against it.
core::Scalar number_of(const std::string& key, const core::Amount& amount) {
  if (!std::holds_alternative<std::string>(amount)) return amount;
  try {
    const std::string text = engine::Scope({}).text("${" + std::get<std::string>(amount) + "}");
    return core::parse_scalar(text);
  } catch (const core::Error&) {
    throw usage_error(std::format(
        "--choose would replace the formula {} that `spec` gives {}; give it a number there first",
        core::in_quotes(std::get<std::string>(amount)), key));
  }
}

/// Lets a tuned name set the specialization constant that is named like it. Returns the number that
/// the file gives that constant, or one which --spec has tied to the name.
std::optional<core::Scalar> take_over_constant(core::Constants& spec, const core::Constants& saved,
                                               const std::string& name) {
  const std::vector<core::Amount> formula{name};
  std::optional<core::Scalar> present;
  for (const auto& [key, values] : saved) {
    if (values.size() != 1) continue;
    const auto* text = std::get_if<std::string>(&values.front());
    if (text != nullptr && engine::mentions(*text, name)) continue;
    if (key == name && spec.at(key) == values) spec[key] = formula;
    if (spec.at(key) == formula) present = number_of(key, values[0]);
  }
  return present;
}

/// Makes the parameters that --choose names into tuned names. `saved` is the work without that flag
/// and --spec.
void move_to_tune(core::Work& work, const core::Work& saved, const NamedValues& choose) {
  core::Description description = *work.description;
  core::Params present;
  for (const auto& [name, text] : choose) {
    description.tune[name] = work.params.extract(name).mapped();
    for (core::Sweep& shape : description.shapes) shape.erase(name);
    if (const auto value = take_over_constant(description.spec, saved.description->spec, name)) {
      present[name] = *value;
    }
    const auto fixed = saved.params.find(name);
    if (fixed != saved.params.end() && fixed->second.size() == 1) present[name] = fixed->second[0];
  }
  if (!present.empty()) description.chosen.emplace_back();
  for (core::Choice& entry : description.chosen)
    entry.choice.insert(present.begin(), present.end());
  work.description = std::make_shared<const core::Description>(std::move(description));
}

/// The fastest right setting that gives every name a value. The winner need not: it may be the
/// kernel as it is written.
const core::Params& best_whole_choice(const core::Sweep& tune, const core::Tuning& shape) {
  const auto is_whole_and_right = [&](const core::RankedSetting& setting) {
    return setting.status == core::Status::ok && std::ranges::all_of(tune, [&](const auto& entry) {
             return setting.choice.contains(entry.first) || shape.params.contains(entry.first);
           });
  };
  const auto best = std::ranges::find_if(shape.ranking, is_whole_and_right);
  if (best == shape.ranking.end()) {
    throw core::Error(core::ErrorKind::failed, "--write: the ranking has no setting to write");
  }
  return best->choice;
}

/// A shape takes the first entry that suits it, so the more general an entry, the later it comes.
std::vector<core::Choice> merged(std::vector<core::Choice> chosen,
                                 const std::vector<core::Choice>& earlier) {
  for (const core::Choice& entry : earlier) {
    if (std::ranges::count(chosen, entry.params, &core::Choice::params) == 0) {
      chosen.push_back(entry);
    }
  }
  std::ranges::stable_sort(chosen, std::greater(),
                           [](const core::Choice& entry) { return entry.params.size(); });
  return chosen;
}

/// Adds the names that --choose brought. Shapes that were not tuned take a name's first value, and
/// so that is the one which it has in `best`. A number that the name replaces stays among its
/// values.
std::string with_new_names(std::string text, const core::Description& saved,
                           const core::Description& tuned, const core::Params& best) {
  for (auto [name, values] : tuned.tune) {
    if (saved.tune.contains(name)) continue;
    for (const core::Choice& present : tuned.chosen) {
      const auto old = present.choice.find(name);
      if (old == present.choice.end() || std::ranges::count(values, old->second) > 0) continue;
      values.push_back(old->second);
    }
    std::erase(values, best.at(name));
    values.insert(values.begin(), best.at(name));
    text = with_member(text, {"tune", name}, core::to_json(values));
  }
  for (const auto& [key, values] : tuned.spec) {
    const auto old = saved.spec.find(key);
    if (values.size() != 1 || (old != saved.spec.end() && old->second == values)) continue;
    const auto* name = std::get_if<std::string>(&values.front());
    if (name != nullptr && tuned.tune.contains(*name)) {
      text = with_member(text, {"spec", key}, core::to_json(*name));
    }
  }
  return text;
}

}  // namespace

core::JobSpec tuning_job(MeasureOptions measure, const NamedValues& choose) {
  core::JobSpec spec = measure.settings();
  spec.mode = core::Mode::tune;
  ShaderOptions as_saved = measure.shader;
  as_saved.spec.clear();
  for (const auto& [name, values] : choose) {
    if (values.empty()) throw usage_error(std::format("--choose {}= lists no values", name));
    if (!measure.shader.sweep.emplace(name, values).second) {
      throw usage_error(std::format("{} is in both --choose and --sweep", core::in_quotes(name)));
    }
  }
  spec.benchmarks = read_work(measure.work, measure.shader);
  const auto is_described = [](const core::Work& work) { return work.description != nullptr; };
  for (const core::Work& work : spec.benchmarks) {
    if (is_described(work) && (!choose.empty() || !work.description->tune.empty())) continue;
    throw usage_error(std::format(
        "{} has nothing to tune; give a description with `tune`, or a shader with --choose",
        work.name));
  }
  if (choose.empty()) return spec;
  const std::vector<core::Work> saved = read_work(measure.work, as_saved);
  for (std::size_t i = 0; i < saved.size(); ++i) {
    move_to_tune(spec.benchmarks.at(i), saved[i], choose);
  }
  return spec;
}

void require_writable(const MeasureOptions& measure, const NamedValues& choose) {
  if (measure.work.size() == 1 && measure.work[0].ends_with('}')) {
    throw usage_error("--write takes no parameters in braces; choose a shape with --sweep");
  }
  if (measure.work.size() != 1 || !fs::is_regular_file(measure.work[0]) ||
      !core::lower_case(measure.work[0]).ends_with(".json")) {
    throw usage_error("--write needs one description file; `vkdyno describe SHADER` starts one");
  }
  if (access(measure.work[0].c_str(), W_OK) != 0) {
    throw usage_error(std::format("--write: {} is read-only", measure.work[0]));
  }
  ShaderOptions others = measure.shader;
  others.sweep.clear();
  std::erase_if(others.spec, [&](const auto& entry) { return choose.contains(entry.second); });
  if (others != ShaderOptions{}) {
    throw usage_error(
        "--write keeps only --choose, and a --spec that gives a constant one of its names; "
        "put the other flags into the description");
  }
  const core::Work plain = read_work(measure.work, {}).at(0);
  for (const auto& [name, values] : measure.shader.sweep) {
    if (!plain.description->tune.contains(name)) continue;
    throw usage_error(std::format(
        "--write: later runs would lack --sweep {0}; use --choose {0}={1}", name, values));
  }
  for (const core::Params& shape : core::sweep_points(*plain.description, plain.params)) {
    for (const auto& [name, value] : shape) {
      if (!choose.contains(name)) continue;
      throw usage_error(
          std::format("--write: `params` would override the winner's {}; move it to `tune`",
                      core::in_quotes(name)));
    }
  }
}

std::string unlisted_winner(const core::Description& tuned, const NamedValues& choose,
                            std::span<const core::Tuning> shapes) {
  for (const core::Tuning& shape : shapes) {
    for (const auto& [name, value] : shape.winner.value_or(core::Params())) {
      if (choose.contains(name) || std::ranges::count(tuned.tune.at(name), value) > 0) continue;
      return std::format(
          "{}={} wins from `chosen`, though `tune` does not list it. To rule it out, take it out "
          "of `chosen` too.",
          name, core::format_scalar(value));
    }
  }
  return {};
}

std::string write_winners(const fs::path& file, const core::Description& tuned,
                          std::span<const core::Tuning> shapes) {
  std::vector<core::Choice> winners;
  std::size_t unbeaten = 0;
  for (const core::Tuning& shape : shapes) {
    winners.push_back({shape.params, best_whole_choice(tuned.tune, shape)});
    if (winners.back().choice != shape.winner) ++unbeaten;
  }
  const auto& overall = shapes.front().overall;
  const core::Params best = overall.value_or(winners.front().choice);

  // It is read again, since its author may have edited it meanwhile.
  const auto saved = read_work(std::vector{file.string()}, {}).at(0).description;
  // The author's own setting for all shapes stays, since it is what new shapes are checked against.
  const auto is_authors = [](const core::Choice& entry) {
    return entry.params.empty() && !entry.overall;
  };
  if (overall && std::ranges::none_of(saved->chosen, is_authors)) {
    winners.push_back({.choice = *overall, .overall = true});
  }
  // With a tuned name in the file, later runs would give it a value, and so it must be a good one.
  const auto runs_as_it_won = [&](const core::Tuning& shape) {
    return std::ranges::all_of(
        saved->tune, [&](const auto& entry) { return shape.winner->contains(entry.first); });
  };
  core::Sweep new_names = tuned.tune;
  std::erase_if(new_names, [&](const auto& entry) { return saved->tune.contains(entry.first); });
  const bool needs_new_names = engine::without_names(*saved, new_names) != *saved;
  if (unbeaten == shapes.size() && !needs_new_names &&
      std::ranges::all_of(shapes, runs_as_it_won)) {
    return std::format("{} is left as it was, since no setting beats it.", file.string());
  }
  std::string text =
      with_new_names(core::read_file(file, core::max_loaded_file_bytes), *saved, tuned, best);
  std::vector<std::string> entries;
  for (const core::Choice& entry : merged(winners, saved->chosen)) {
    entries.push_back(core::to_json(entry));
  }
  const std::string line_break = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  text = with_member(text, {"chosen"}, '[' + core::join(entries, ',' + line_break + "   ") + ']');

  const fs::path target = fs::canonical(file);
  const fs::perms permissions = fs::status(target).permissions();
  core::replace_file(target, text);
  fs::permissions(target, permissions);
  return std::format("{} now has the winners in `chosen`.{}", file.string(),
                     unbeaten == 0 ? ""
                                   : " Where the kernel won as it is written, it has the next best "
                                     "setting, since runs give every name in `tune` a value.");
}

}  // namespace vkdyno::cli
