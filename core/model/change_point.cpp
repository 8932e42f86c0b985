#include "core/model/change_point.hpp"

#include <array>
#include <format>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/model/commit.hpp"

namespace vkdyno::core {
namespace {

constexpr Rule note_rule{.max_length = 4096, .multiline = true};

void describe_movement(Codec& codec, Movement& movement) {
  codec.nullable("commit", movement.commit,
                 "The first measured commit with the new level; null where jobs name no commits.");
  codec.nullable("previous_commit", movement.previous_commit, "The last one with the old level.");
  codec.sparse("subject", movement.subject, "The subject of `commit`.", message_rule);
  codec.required("time", movement.time, "Its committer time, or else its job's time.");
  codec.nullable(
      "change", movement.change,
      "0.05 is +5%. Null when the benchmark is no longer `ok`, or from a level of zero.");
  codec.nullable("interval", movement.interval, "The change's 95% interval.");
  codec.required("verdict", movement.verdict,
                 "`regressed` or `improved`; `same` for a real step of less than 1%.");
}

}  // namespace

void describe(Codec& codec, FactorChange& change) {
  codec.type("FactorChange");
  codec.required("factor", change.factor, "What differs.");
  codec.required("before", change.before, "Its value before the change.", message_rule);
  codec.required("after", change.after, "Its value after the change.", message_rule);
}

void describe(Codec& codec, ChangePoint& point) {
  codec.type("ChangePoint");
  codec.required("id", point.id, "It stays when later results move or resize the change.");
  describe_movement(codec, point);
  codec.required("series", point.series, "What moved.");
  codec.required("job", point.job, "The newest job of `commit`.");
  codec.required("previous_job", point.previous_job, "The newest job of `previous_commit`.");
  codec.optional("surely_before", point.surely_before,
                 "Noise blurs a small step's place. With 99% probability it is after this commit.");
  codec.optional("surely_after", point.surely_after, "And it is no later than this one.");
  codec.sparse("unmeasured_between", point.unmeasured_between,
               "The parent of `commit` is known and is not `previous_commit`, so a commit that the "
               "series lacks may be the cause.");
  codec.required("before", point.before, "The old level.");
  codec.nullable("after", point.after, "The new level; null when the benchmark is no longer `ok`.");
  codec.sparse("reason", point.reason, "Why it is no longer `ok`.", message_rule);
  codec.required("state", point.state, "`open` until someone has reviewed it.");
  codec.sparse("note", point.note, "The reviewer's note.", note_rule);
  codec.sparse("also_changed", point.also_changed,
               "What else differs between the jobs before and after it, and may be its cause.");
  codec.optional("same_shader", point.same_shader,
                 "Whether those jobs ran the same shader on the same work, where that is known.");
  codec.optional("alert", point.alert, "Whether it has alerted, or why not.");
  codec.sparse("alert_reason", point.alert_reason, "Why it has not alerted, as a sentence.");
  codec.optional("paired_job", point.paired_job, "The job that ran its two sides in pairs.");
  codec.optional("bisection", point.bisection, "The bisection that was started from it.");
}

void describe(Codec& codec, ChangeGroup& group) {
  codec.type("ChangeGroup");
  codec.required("project", group.project, "The project's name.");
  describe_movement(codec, group);
  codec.required("counts", group.counts, "How many series moved here, by verdict.");
  codec.required("changes", group.changes,
                 "The worst of them, worst first. The group's other fields are the first one's.");
}

void describe(Codec& codec, Review& review) {
  codec.type("Review");
  codec.required("state", review.state,
                 "`acknowledged` for a real change, `dismissed` for a false one, `open` to undo.");
  codec.optional("note", review.note, "Replaces the note. Left out, the note stays.", note_rule);
  codec.sparse("whole_commit", review.whole_commit,
               "Also the changes at its commit that have its verdict, and are open or were "
               "reviewed like it.");
  codec.optional("max_changes", review.max_changes,
                 "With `whole_commit`: how many changes the reviewer has seen. If more would get "
                 "the new state, the review is refused with 409.",
                 {.min = 1});
}

std::string change_text(const ChangePoint& point) {
  if (point.change) return format_change(*point.change);
  if (point.after) return "from 0 to " + format_quantity(*point.after, point.series.unit);
  return std::format("{:.200}", point.reason);
}

std::string context_text(const ChangePoint& point) {
  constexpr auto labels = std::to_array<std::string_view>(
      {"driver", "kernel version", "vkdyno", "GPU clock", "GPU temperature", "other processes"});
  std::vector<std::string> parts;
  for (const auto& [factor, before, after] : point.also_changed) {
    parts.push_back(std::format("{}: {:.80} -> {:.80}", labels.at(static_cast<std::size_t>(factor)),
                                before, after));
  }
  if (point.same_shader == true) parts.emplace_back("the shader is the same");
  return join(parts, "; ");
}

std::string alert_reason(const ChangePoint& point) {
  switch (point.alert) {
    case AlertState::too_old:
      return "it was already old history when it was found";
    case AlertState::recovered:
      return "most of it had been won back when it was found";
    case AlertState::method_changed:
      return "the benchmark or its method has changed since";
    case AlertState::needs_evidence:
      return "it could still be noise, and waits for more results";
    case AlertState::confirming:
      return std::format("job {} is measuring both sides in pairs", point.paired_job.value_or(0));
    case AlertState::not_confirmed:
      return std::format(
          "job {} measured both sides in pairs and found no regression between the commits",
          point.paired_job.value_or(0));
    case AlertState::due:
      return "its alert goes out once results pause";
    case AlertState::reviewed:
      return "it was reviewed before its alert was due";
    case AlertState::no_webhook:
      return "the daemon had no webhook";
    case AlertState::queued:
      return "the webhook has not accepted its alert yet; see `vkdyno alerts`";
    case AlertState::refused:
      return "the webhook refused its alert; see `vkdyno alerts`";
    default:
      return {};
  }
}

std::string location_text(const ChangePoint& point) {
  const auto name = [](const std::optional<std::string>& commit, std::int64_t job) {
    return commit ? short_commit(*commit) : std::format("job {}", job);
  };
  // Any commit of the gap may be the cause, so the last one's subject would only mislead.
  if (point.unmeasured_between) {
    return std::format("{} in {}..{}, whose other commits were not measured", point.series.project,
                       name(point.previous_commit, point.previous_job),
                       name(point.commit, point.job));
  }
  return std::format("{} at {}{}, after {}", point.series.project, name(point.commit, point.job),
                     point.subject.empty() ? "" : std::format(" ({:.100})", point.subject),
                     name(point.previous_commit, point.previous_job));
}

}  // namespace vkdyno::core
