#include "engine/sources/shader/assembly.hpp"

#include <algorithm>
#include <bit>
#include <format>
#include <utility>

#include "core/base/error.hpp"
#include "engine/measure/skipped_reads.hpp"
#include "engine/safety/dispatch_ramp.hpp"
#include "engine/sources/shader/proof_of_work.hpp"
#include "engine/spirv/check.hpp"

namespace vkdyno::engine {
namespace {

using Kind = BufferView::Kind;

constexpr std::uint64_t largest_guess = std::uint64_t{256} << 20U;
constexpr std::size_t max_dispatches = 10'000;

void append(GpuCommands& commands, const GpuCommands& more) {
  commands.insert(commands.end(), more.begin(), more.end());
}

/// Whether the checked copy saw every access to the buffer.
bool is_followed(const ShaderBuffer& buffer, const Touched& touched) {
  return touched.counted && !buffer.has(Kind::image) && !buffer.has(Kind::indirect);
}

/// The copy that restores the buffer before each run, or the end of the plan's reset.
GpuCommands::iterator reset_of(std::uint32_t buffer, TimedPlan& plan) {
  return std::ranges::find_if(plan.reset, [&](const GpuCommand& command) {
    const auto* copy = std::get_if<Copy>(&command);
    return copy != nullptr && copy->to.buffer == buffer;
  });
}

auto verifier_of(std::vector<ExpectedOutput> expected) {
  return [all = std::move(expected)](const Trial&, Output& output) mutable {
    for (ExpectedOutput& one : all) one.verify(output);
  };
}

}  // namespace

Assembly::Assembly(Context& context, std::vector<Stage> stages, const DeviceInfo& info,
                   DataBudget budget)
    : stages_(std::move(stages)), budget_(std::move(budget)) {
  for (Stage& stage : stages_) {
    resources_.bind(context, stage);
    require_runnable(info, {.programs = {stage.program}}, {});
  }
  std::vector<Dispatch> dispatches;
  for (const Stage& stage : stages_) {
    Dispatch& dispatch =
        dispatches.emplace_back(Dispatch{static_cast<std::uint32_t>(dispatches.size())});
    if (stage.step.indirect) dispatch.indirect = resources_.indirect(context, *stage.step.indirect);
    set_push_constants(context, stage, dispatch, [&](const std::string& name, Id pointer_type) {
      return resources_.addressed(context, stage.interface, name, pointer_type);
    });
  }
  resources_.settle(context);
  for (Dispatch& dispatch : dispatches) {
    const Stage& stage = stages_[dispatch.program];
    if (!dispatch.indirect)
      dispatch.groups = group_counts(context, stage, default_invocations(stage));
  }
  for (Dispatch& dispatch : dispatches) add_dispatch(context, std::move(dispatch));
  for (const ShaderImage& image : resources_.images) {
    image.give_size_to(resources_.buffers[image.buffer()]);
  }
  if (context.description.each.empty()) note_unused(context.description);
}

/// One for each texel of an image, or else each element of the longest array, whose size is known.
/// What is written comes before what is read.
std::array<std::uint64_t, 3> Assembly::default_invocations(const Stage& stage) const {
  const ShaderImage* sized = nullptr;
  for (const ShaderImage& image : resources_.images) {
    if (!image.is_guessed() && (sized == nullptr || (image.written() && !sized->written())))
      sized = &image;
  }
  if (sized != nullptr) {
    const auto [width, height, depth] = sized->image().extent;
    return {width, height, depth};
  }
  std::uint64_t fitting = 1U << 20U;
  std::uint64_t of_output = 0;
  std::uint64_t of_input = 0;
  // Beside an open array, a fixed one is a table or a histogram.
  const bool all_fixed = std::ranges::none_of(resources_.buffers, &ShaderBuffer::is_open);
  // Every device allows 65,535 groups.
  for (const Stage& other : stages_) {
    const auto& local = other.interface.local_size;
    fitting = std::min(fitting, 32'768 * local[0] * local[1] * local[2]);
  }
  for (const ShaderBuffer& buffer : resources_.buffers) {
    if (buffer.is_guessed()) {
      fitting = std::min(fitting, largest_guess / 4 / buffer.element_size());
    } else if (buffer.count() >= stages_.front().interface.local_size[0] &&
               (buffer.is_open() || (buffer.is_array() && all_fixed))) {
      std::uint64_t& longest = buffer.written() ? of_output : of_input;
      longest = std::max(longest, buffer.count());
    }
  }
  const std::uint64_t known = of_output > 1 ? of_output : of_input;
  return spread_out(stage.interface, known > 1 ? known : fitting);
}

void Assembly::add_dispatch(Context& context, Dispatch dispatch) {
  const Stage& stage = stages_[dispatch.program];
  const auto repeat = context.scope.whole(stage.step.repeat.value_or(std::int64_t{1}), "repeat", 1,
                                          max_dispatches - timed_.size());
  if (!stage.step.has_size()) {
    if (!context.description.work.empty()) {
      refuse_description(
          "`work` needs `groups` or `invocations`, or the rate would rest on a guess");
    }
    if (warnings_.empty()) {
      warnings_.push_back(std::format("no dispatch size is given, so it is {}×{}×{} workgroups",
                                      dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]));
    }
  }
  guess_sizes(stage, dispatch);
  timed_.insert(timed_.end(), repeat, std::move(dispatch));
}

void Assembly::guess_sizes(const Stage& stage, const Dispatch& dispatch) {
  std::array<std::uint64_t, 3> sides{};
  double total = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    sides[axis] = dispatch.groups[axis] * stage.interface.local_size[axis];
    total *= static_cast<double>(sides[axis]);
  }
  for (const Binding& binding : stage.program.bindings) {
    for (const Level& level : binding.images) resources_.images[level.image].guess(sides);
    for (const Range& element : binding.elements) {
      ShaderBuffer& buffer = resources_.buffers[element.buffer];
      // A matrix's rows say nothing of how large its buffer is meant to be.
      if (buffer.is_guessed() && stage.interface.uses_matrices) {
        refuse_description(
            std::format("a shader with cooperative matrices needs its buffers' sizes: "
                        "give `count`, or --buffer {}=COUNT",
                        buffer.name()));
      }
      const std::uint64_t most = largest_guess / 2 / buffer.element_size();
      if (element.size > 0) continue;
      buffer.guess_count(static_cast<std::uint64_t>(std::min(total, static_cast<double>(most))));
    }
  }
}

/// A shader may declare what it never uses.
void Assembly::note_unused(const core::Description& description) {
  const auto note = [&](std::string_view kind, const std::string& name) {
    const bool exists = std::ranges::any_of(resources_.buffers, [&](const ShaderBuffer& buffer) {
      return buffer.name() == name || buffer.name().starts_with(name + '[');
    });
    if (!exists)
      warnings_.push_back(std::format("{} {} has no effect: no shader uses it", kind, name));
  };
  for (const auto& [name, spec] : description.buffers) note("buffer", name);
  for (const auto& [name, spec] : description.images) note("image", name);
}

void Assembly::require_room(const DeviceInfo& info) const {
  std::uint64_t total = 0;
  for (const ShaderBuffer& buffer : resources_.buffers) {
    total += buffer.size() * (buffer.changes_its_input() ? 2 : 1);
    if (buffer.has(Kind::image)) total += buffer.size();
    if (buffer.has(Kind::address) && !info.features.contains("bufferDeviceAddress")) {
      throw core::Error(core::ErrorKind::unsupported, "the device lacks bufferDeviceAddress");
    }
  }
  // A CPU device's memory is the host's.
  const auto memory =
      static_cast<std::uint64_t>(info.device.memory_bytes / (info.is_cpu() ? 2 : 1));
  if (total > memory) {
    refuse_description(std::format("the buffers need {} MiB, and the device has {} MiB for them",
                                   total >> 20U, memory >> 20U));
  }
  for (const ShaderBuffer& buffer : resources_.buffers) {
    if (buffer.size() <= info.max_buffer_bytes) continue;
    throw core::Error(core::ErrorKind::unsupported,
                      std::format("the device's buffers hold at most {} bytes, and {} has {}",
                                  info.max_buffer_bytes, buffer.name(), buffer.size()));
  }
}

void Assembly::add_buffer(std::uint32_t index, TimedPlan& plan) const {
  const ShaderBuffer& buffer = resources_.buffers[index];
  const Pattern& pattern = contents_->at(index);
  const std::uint64_t size = buffer.size();
  auto& all = plan.workload.buffers;
  all[index].size = size;
  std::uint32_t source = index;
  if (buffer.changes_its_input()) {
    source = static_cast<std::uint32_t>(all.size());
    all.push_back({size});
    plan.reset.emplace_back(Copy{{source, 0, size}, {index, 0, size}});
  }
  all[source].data = pattern.data;
  all[source].file = pattern.file;
  all[source].addresses = buffer.addresses();
  if (pattern.file) {
    const std::uint64_t given = (std::max(pattern.file->size(), pattern.data.size()) + 3) / 4 * 4;
    if (given < size) plan.set_up.emplace_back(Fill{{source, given, size - given}, 0});
  }
  for (std::uint64_t done = pattern.data.size(); !pattern.file && done < size;) {
    const std::uint64_t more = std::min(done - pattern.start, size - done);
    plan.set_up.emplace_back(Copy{{source, pattern.start, more}, {source, done, more}});
    done += more;
  }
  std::ranges::move(buffer.written_ranges(index), std::back_inserter(plan.checks.written));
  std::ranges::move(buffer.generated_ranges(index), std::back_inserter(plan.checks.generated));
  if (buffer.spec().scratch) plan.checks.scratch.insert(index);
}

void Assembly::add_images(TimedPlan& plan) const {
  for (std::uint32_t i = 0; i < resources_.images.size(); ++i) {
    const ShaderImage& image = resources_.images[i];
    plan.workload.images.push_back(image.image());
    const bool is_reset = resources_.buffers[image.buffer()].changes_its_input();
    append(is_reset ? plan.reset : plan.set_up, image.loading(i));
    if (image.written()) append(plan.checks.read_back, image.reading_back(i));
  }
  plan.workload.samplers = resources_.samplers;
}

void Assembly::add_programs(TimedPlan& plan) const {
  for (const Stage& stage : stages_) {
    for (Binding& binding : plan.workload.programs.emplace_back(stage.program).bindings) {
      for (std::size_t i = 0; i < binding.elements.size(); ++i) {
        Range& range = binding.elements[i];
        const ShaderBuffer& buffer = resources_.buffers[range.buffer];
        if (range.size == 0) range.size = buffer.size() - range.offset;
        if (binding.texel_formats.empty()) continue;
        range.size -= range.size % texel_array(binding.texel_formats[i]).stride;
        if (range.size == 0) refuse_description(buffer.name() + " is too small to hold one texel");
      }
    }
  }
  plan.timed = [commands = timed_](const Trial&) { return commands; };
}

void Assembly::add_expectations(Context& context, TimedPlan& plan) {
  expected_.clear();
  for (const core::Expectation& expectation : context.description.expect) {
    expected_.emplace_back(context, expectation, resources_, contents_);
  }
  plan.checks.only_at_first = std::ranges::all_of(expected_, &ExpectedOutput::needs_only_be_close);
  if (expected_.empty()) return;
  if (std::ranges::none_of(expected_, [&](const ExpectedOutput& one) {
        return resources_.buffers[one.buffer()].written();
      })) {
    refuse_description("`expect` names no buffer that a shader writes, so it would verify nothing");
  }
  plan.checks.verify = verifier_of(expected_);
}

void Assembly::fill(Context& context, const DeviceInfo& info, TimedPlan& plan) {
  require_room(info);
  plan.workload = {.buffers = std::vector<Buffer>(resources_.buffers.size())};
  plan.set_up = plan.reset = plan.checks.read_back = {};
  plan.checks.written = plan.checks.generated = {};
  std::ranges::move(std::exchange(warnings_, {}), std::back_inserter(plan.remarks.warnings));
  *budget_ += std::exchange(spent_, 0);
  std::uint64_t left = *budget_;
  std::vector<Pattern> contents;
  for (const ShaderBuffer& buffer : resources_.buffers) {
    contents.push_back(buffer.contents(context, left));
  }
  spent_ = std::exchange(*budget_, left) - left;
  contents_ = std::make_shared<std::vector<Pattern>>(std::move(contents));
  for (std::uint32_t i = 0; i < resources_.buffers.size(); ++i) add_buffer(i, plan);
  add_images(plan);
  add_programs(plan);
  add_expectations(context, plan);
  count_what_may_be_skipped(plan.checks);
}

/// Throws unless a buffer whose size was a guess can take the index.
void Assembly::grow(const Overrun& overrun, const DeviceInfo& info) {
  std::string message = overrun.text();
  bool grown = false;
  const bool is_in_open_array = overrun.kind == FaultSite::Kind::index && overrun.resource &&
                                !overrun.resource->members.empty() &&
                                overrun.resource->members.back().is_open();
  for (const Range& range : is_in_open_array ? overrun.buffers : std::vector<Range>()) {
    ShaderBuffer& buffer = resources_.buffers[range.buffer];
    const Member& array = overrun.resource->members.back();
    const std::uint64_t count = (range.size - std::min(range.size, array.offset)) / array.stride;
    const std::uint64_t size = range.offset + array.offset +
                               std::bit_ceil(std::uint64_t{overrun.index} + 1) * array.stride;
    if (overrun.index < count) continue;
    if (buffer.is_guessed() && size > buffer.size() &&
        size <= std::min(largest_guess, info.max_buffer_bytes)) {
      buffer.guess_size(size);
      grown = true;
    } else if (overrun.buffers.size() == 1) {
      message += std::format(", which has {} elements. --buffer and --groups set the sizes", count);
    }
  }
  if (!grown) throw core::Error(core::ErrorKind::failed, message);
}

/// Expectations that a kernel would meet by doing nothing prove nothing. They must still hold.
void Assembly::doubt_expectations(Gpu& gpu, WorkloadId checked, const Findings& found,
                                  TimedPlan& plan) const {
  const auto before = [&](const Range& range) {
    Bytes bytes(range.size, '\0');
    contents_->at(range.buffer).read(range.offset, bytes);
    return bytes;
  };
  const bool held_before = std::ranges::none_of(expected_, [&](const ExpectedOutput& one) {
    return resources_.buffers[one.buffer()].written() && one.mismatch(before);
  });
  if (expected_.empty() || (found.wrote && !held_before)) return;
  gpu.submit({{checked, plan.checks.read_back}});
  const auto after = [&](const Range& range) { return gpu.read(checked, {range}); };
  for (const ExpectedOutput& one : expected_) {
    if (one.needs_only_be_close() && held_before) continue;
    if (const auto problem = one.mismatch(after)) {
      throw core::Error(core::ErrorKind::failed,
                        *problem + (found.wrote ? "" : ": the kernel wrote nothing"));
    }
  }
  plan.checks.verify = {};
  plan.remarks.warnings.push_back(std::format(
      "it is not verified, since {}",
      found.wrote ? "`expect` held before the kernel ran: give the buffers other contents"
                  : "the kernel wrote nothing, and `expect` held before it ran"));
}

/// What is close enough for an update in place depends on how much it changes.
void Assembly::note_updates_in_place(const Findings& found, TimedPlan& plan) {
  if (!plan.checks.verify) return;
  for (ExpectedOutput& one : expected_) {
    const Touched& touched = found.buffers.at(one.buffer());
    const auto reset = reset_of(one.buffer(), plan);
    if (touched.read == 0 || touched.written == 0 || reset == plan.reset.end()) continue;
    one.set_original(std::get<Copy>(*reset).from.buffer);
  }
  plan.checks.verify = verifier_of(expected_);
}

/// A buffer that one of several steps reads may only pass values on, unless it is expected.
bool Assembly::is_spot_check(const Findings& found) const {
  for (std::uint32_t i = 0; i < resources_.buffers.size(); ++i) {
    std::uint64_t covered = 0;
    for (const ExpectedOutput& one : expected_)
      covered += one.buffer() == i ? one.covered_bytes() : 0;
    const Touched& touched = found.buffers.at(i);
    const ShaderBuffer& buffer = resources_.buffers[i];
    const bool passes_values_on = covered == 0 && touched.read > 0 && stages_.size() > 1;
    if (!buffer.written() || buffer.spec().scratch || passes_values_on) continue;
    const bool is_counted =
        touched.counted && std::ranges::count(resources_.images, i, &ShaderImage::buffer) == 0;
    if (2 * covered < (is_counted ? touched.written : buffer.size())) return true;
  }
  return false;
}

/// A captured output comes with all that lay there before, which is slow to upload in every round.
void Assembly::note_unread(const Findings& found, TimedPlan& plan) const {
  for (std::uint32_t i = 0; i < resources_.buffers.size(); ++i) {
    const auto is_checked_again = [&](const ExpectedOutput& one) {
      return one.buffer() == i && !one.needs_only_be_close();
    };
    if (!is_followed(resources_.buffers[i], found.buffers.at(i)) || found.buffers[i].read > 0 ||
        std::ranges::any_of(expected_, is_checked_again)) {
      continue;
    }
    const auto reset = reset_of(i, plan);
    plan.checks.unread.insert(reset == plan.reset.end() ? i : std::get<Copy>(*reset).from.buffer);
  }
}

/// A buffer that the shaders could both read and write often gets just one of the two. Without its
/// reset, samples can follow each other directly.
void Assembly::skip_needless_resets(const Findings& found, TimedPlan& plan) const {
  for (std::uint32_t i = 0; i < resources_.buffers.size(); ++i) {
    const ShaderBuffer& buffer = resources_.buffers[i];
    const Touched& touched = found.buffers.at(i);
    if (!is_followed(buffer, touched)) continue;
    // Code alone cannot tell which of the addresses that it is given are those of inputs.
    const bool is_input = touched.read > 0 && touched.written == 0 &&
                          std::ranges::all_of(buffer.views(), [](const BufferView& view) {
                            return !view.written || view.kind == Kind::address;
                          });
    if (is_input) {
      std::erase_if(plan.checks.written,
                    [&](const WrittenRange& one) { return one.range.buffer == i; });
    }
    const auto reset = reset_of(i, plan);
    if (reset == plan.reset.end() || (touched.read > 0 && !is_input)) continue;
    plan.set_up.push_back(*reset);
    plan.reset.erase(reset);
  }
}

void Assembly::rehearse(Context& context, Gpu& gpu, TimedPlan& plan) {
  for (;;) {
    CheckedRun checked(gpu, plan.workload, {plan.set_up, plan.reset, timed_}, plan.checks.counting);
    checked.loops().start_near(plan.checks.loop_limit, gpu.info());
    Findings found;
    try {
      found = checked.run();
    } catch (const TooSlow&) {
      if (!std::exchange(plan.checks.counting.inputs, false)) throw;
      checked.unload();
      plan.remarks.warnings.emplace_back(
          "counting what it reads would take too long, so only its outputs are counted");
      continue;
    }
    if (!found.overrun) doubt_expectations(gpu, checked.id(), found, plan);
    checked.unload();
    if (!found.overrun) {
      require_stated_writes(context, resources_, found);
      report_work(context, resources_, found, plan.remarks);
      plan.checks.counted_unit = found.unit;
      plan.checks.is_spot_check = is_spot_check(found);
      plan.checks.loop_limit = checked.loops().highest();
      note_updates_in_place(found, plan);
      note_unread(found, plan);
      skip_needless_resets(found, plan);
      return;
    }
    grow(*found.overrun, gpu.info());
    fill(context, gpu.info(), plan);
  }
}

}  // namespace vkdyno::engine
