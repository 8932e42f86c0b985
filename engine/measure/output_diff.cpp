#include "engine/measure/output_diff.hpp"

#include <algorithm>
#include <cstring>
#include <format>
#include <numeric>
#include <set>

#include "engine/sources/builtin/builder.hpp"

namespace vkdyno::engine {

/// As in compare_outputs.comp.
struct OutputDiff::Tally {
  std::uint32_t differing;
  std::uint32_t first_inverted;
  float largest;
  std::array<std::uint32_t, 256> exponents;
};

namespace {

/// Ranges are copied into two buffers of this size, piece by piece, so that neither their alignment
/// nor their size has to suit a descriptor.
constexpr std::uint64_t piece_bytes = std::uint64_t{8} << 20U;
constexpr std::uint32_t elements_per_group = 64 * 64;

/// As in compare_outputs.comp.
struct Push {
  std::uint32_t tally, first_index, count, stride, offset, bytes, kind;
  float tolerance, scale;
  std::uint32_t count_all;
};

constexpr std::uint32_t float_kind = 2;

std::uint32_t kind_of(core::NumberType type) {
  if (type == core::NumberType::bf16) return 3;
  if (type == core::NumberType::e4m3) return 4;
  return is_float(type) ? float_kind : static_cast<std::uint32_t>(is_signed(type));
}

/// How far a normalized format's integers may differ. Floats that are close may round to
/// neighbours.
float normalized_steps(core::NumberType type, std::optional<double> tolerance) {
  if (tolerance == 0) return 0;
  const double steps = std::ldexp(tolerance.value_or(0x1p-9), 8 * static_cast<int>(size_of(type)));
  return static_cast<float>(std::max(steps, 1.0));
}

/// An element that is one run of like numbers is compared as that many elements, in one dispatch.
void flatten(WrittenRange& written) {
  const core::NumberType type = written.fields.at(0).type;
  if (written.has_padding()) return;
  if (!std::ranges::all_of(written.fields, [&](NumberField field) { return field.type == type; })) {
    return;
  }
  written.stride = size_of(type);
  written.fields = {{0, type}};
}

using Exponents = std::array<std::uint32_t, 256>;

/// A mask such as -1e4 or -1e9 may fill most of an output. It is one large value, far from the
/// rest.
void drop_mask(Exponents& exponents) {
  constexpr std::size_t least_of_mask = 127 + 13;
  constexpr std::size_t least_gap = 8;
  const auto highest_below = [&](std::size_t end) {
    std::size_t at = end - 1;
    while (at > 0 && exponents.at(at) == 0) --at;
    return at;
  };
  const std::size_t top = highest_below(254);
  if (top < least_of_mask) return;
  const std::size_t next = highest_below(top);
  if (next > 0 && top - next >= least_gap) exponents.at(top) = 0;
}

/// A power of two above three quarters of the numbers that are not zero.
float typical_size(Exponents exponents) {
  drop_mask(exponents);
  const auto normal = std::span(exponents).subspan(1, 253);
  const std::uint64_t total = std::accumulate(normal.begin(), normal.end(), std::uint64_t{0});
  std::uint64_t below = 0;
  for (int exponent = 1; exponent <= 253 && total > 0; ++exponent) {
    below += exponents.at(static_cast<std::size_t>(exponent));
    if (4 * below >= 3 * total) return std::ldexp(1.0F, exponent - 126);
  }
  return 0;
}

long double number_at(const LoadedOutput& output, std::uint64_t element, NumberField field) {
  const WrittenRange& written = output.written;
  const std::uint64_t offset = written.range.offset + element * written.stride + field.offset;
  const Bytes bytes =
      output.gpu->read(output.workload, {{written.range.buffer, offset, size_of(field.type)}});
  return get_number(field.type, bytes.data());
}

}  // namespace

std::string describe_mismatch(const Mismatch& mismatch, std::string_view expected,
                              std::string_view actual) {
  const double share =
      static_cast<double>(mismatch.differing) / static_cast<double>(mismatch.numbers);
  return std::format(
      "{} differs in {} of {} numbers ({:.3g}%), first at {}[{}]: {} in {}, {} in {}",
      mismatch.buffer, mismatch.differing, mismatch.numbers, 100 * share, mismatch.buffer,
      mismatch.first, mismatch.expected, expected, mismatch.actual, actual);
}

std::string describe_faint_update(const FaintUpdate& faint, std::string_view expected) {
  return std::format(
      "{} changes by at most {:.3g} in {}, too little to tell a difference of {:.3g} from rounding",
      faint.buffer, faint.change, expected, faint.difference);
}

OutputDiff::OutputDiff(std::vector<OutputPair> pairs, const Compile& compile, Tolerance tolerance)
    : pairs_(std::move(pairs)), tolerance_(tolerance), gpu_(*pairs_.at(0).actual.gpu) {
  Defines defines;
  std::uint64_t longest = 0;
  for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
    WrittenRange& written = pairs_[pair].expected.written;
    flatten(written);
    pairs_[pair].actual.written.stride = written.stride;
    longest = std::max<std::uint64_t>(
        {longest, std::min(written.range.size, piece_bytes), written.stride});
    for (std::size_t place = 0; place < written.fields.size(); ++place) {
      fields_.push_back({pair, place, 0, tolerance_of(written.fields[place].type)});
      if (written.fields[place].type == core::NumberType::f64) defines["F64"] = "1";
    }
  }
  Builder builder(gpu_.info(), compile);
  const std::uint64_t scratch = (longest + 7) / 8 * 8;
  builder.program("compare_outputs.comp",
                  {builder.buffer(scratch), builder.buffer(scratch),
                   builder.buffer(fields_.size() * sizeof(Tally))},
                  defines);
  add_commands(builder.plan.workload);
  workload_ = gpu_.load(builder.plan.workload);
}

void OutputDiff::find_typical_sizes(Among among) {
  const std::vector<Tally> tallies = run(among);
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    Field& field = fields_[i];
    field.scale = typical_size(tallies[i].exponents);
    const OutputPair& pair = pairs_[field.pair];
    if (!pair.is_in_place || tolerance_.given || field.scale == 0) continue;
    field.change = pair.change.value_or(tallies[i].largest);
    if (field.change > 0 && size_of(pair.expected.written.fields[field.place].type) >= 4) {
      // The least leaves an f32 some fifty units in the last place.
      field.tolerance =
          std::clamp(0.02 * field.change / field.scale, field.tolerance / 32, field.tolerance);
    }
  }
}

/// Buffers 0 and 1 of the workload take the pieces, and 2 has the tallies.
void OutputDiff::add_commands(Workload& workload) {
  const auto borrow = [&](BufferOf lent, std::uint64_t offset, std::uint64_t size) {
    workload.buffers.push_back({.size = offset + size, .borrowed = lent});
    return Range{static_cast<std::uint32_t>(workload.buffers.size() - 1), offset, size};
  };
  const auto piece_of = [&](const LoadedOutput& output, std::uint64_t at, std::uint64_t size) {
    const Range piece{output.written.range.buffer, output.written.range.offset + at, size};
    if (output.gpu == &gpu_) {
      return borrow({output.workload, piece.buffer}, piece.offset, size);
    }
    Bytes bytes = output.gpu->read(output.workload, {piece});
    imported_.push_back(gpu_.load({.buffers = {{.size = size, .data = std::move(bytes)}}}));
    return borrow({imported_.back(), 0}, 0, size);
  };
  commands_.emplace_back(Fill{{2, 0, workload.buffers[2].size}, 0});
  std::uint32_t first_tally = 0;
  for (const auto& [expected, actual, is_in_place, change] : pairs_) {
    const auto& [name, range, stride, fields, normalized] = expected.written;
    const std::uint64_t step = std::max<std::uint64_t>(piece_bytes / stride, 1) * stride;
    for (std::uint64_t at = 0; at < range.size; at += step) {
      const std::uint64_t size = std::min(step, range.size - at);
      commands_.emplace_back(Copy{piece_of(expected, at, size), {0, 0, size}});
      commands_.emplace_back(Copy{piece_of(actual, at, size), {1, 0, size}});
      std::uint32_t tally = first_tally;
      for (const auto [offset, type] : fields) {
        // The last element may lack its padding.
        const std::uint64_t end = offset + size_of(type);
        const auto count = static_cast<std::uint32_t>(size < end ? 0 : (size - end) / stride + 1);
        Push push{tally++,      static_cast<std::uint32_t>(at / stride),
                  count,        stride,
                  offset,       size_of(type),
                  kind_of(type)};
        if (normalized) push.tolerance = normalized_steps(type, tolerance_.given);
        commands_.emplace_back(Dispatch{0, {count / elements_per_group + 1, 1, 1}, bytes_of(push)});
      }
    }
    first_tally += static_cast<std::uint32_t>(fields.size());
  }
}

std::vector<OutputDiff::Tally> OutputDiff::run(Among among) {
  // A few pieces at a time keep each submission short, also on a slow device.
  constexpr std::size_t per_submission = 48;
  GpuCommands some;
  for (GpuCommand& command : commands_) {
    if (auto* dispatch = std::get_if<Dispatch>(&command)) {
      Push push{};
      std::memcpy(&push, dispatch->push.data(), sizeof push);
      push.scale = fields_[push.tally].scale;
      if (push.kind >= float_kind)
        push.tolerance = static_cast<float>(fields_[push.tally].tolerance);
      push.count_all = static_cast<std::uint32_t>(among == Among::all);
      dispatch->push = bytes_of(push);
    }
    some.push_back(command);
    if (some.size() == per_submission || &command == &commands_.back()) {
      gpu_.submit({{workload_, std::exchange(some, {})}});
    }
  }
  std::vector<Tally> tallies(fields_.size());
  const Bytes bytes = gpu_.read(workload_, {{2, 0, tallies.size() * sizeof(Tally)}});
  std::memcpy(tallies.data(), bytes.data(), bytes.size());
  return tallies;
}

/// An f32 may have gone through f16, whose rounding is up to 2⁻¹¹, a few times. If it has not, it
/// only needs room for a long sum in another order. An f16 may also have been summed in f16.
/// Coarser types get two units in the last place. An f64 that went through f32 is another result.
double OutputDiff::tolerance_of(core::NumberType type) const {
  if (!is_float(type)) return 0;
  if (tolerance_.given) return *tolerance_.given;
  if (type == core::NumberType::f64) return 1e-9;
  if (type == core::NumberType::f32) return tolerance_.full_precision ? 2e-4 : 2e-3;
  return std::max(1e-2, std::ldexp(2.0, -fraction_bits(type)));
}

Differences OutputDiff::finish() {
  const std::vector<Tally> tallies = run(Among::changed);
  Differences found;
  std::set<std::size_t> differing;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const auto [pair, place, scale, tolerance, change] = fields_[i];
    const core::NumberType type = pairs_[pair].expected.written.fields[place].type;
    found.tolerance = std::max(found.tolerance, tolerance);
    if (pairs_[pair].expected.written.normalized) {
      const double range = std::ldexp(1.0, 8 * static_cast<int>(size_of(type)));
      found.tolerance = std::max(found.tolerance, normalized_steps(type, tolerance_.given) / range);
    }
    found.largest = std::max<double>(found.largest, tallies[i].largest);
    if (tallies[i].differing > 0) {
      differing.insert(pair);
    } else if (change > 0 && tallies[i].largest > change / 10) {
      found.faint_update = {pairs_[pair].expected.written.name, change, tallies[i].largest,
                            2 * tallies[i].largest / scale};
    }
  }
  for (const std::size_t pair : differing) found.mismatches.push_back(mismatch_in(pair, tallies));
  gpu_.unload(workload_);
  for (const WorkloadId id : imported_) gpu_.unload(id);
  return found;
}

Mismatch OutputDiff::mismatch_in(std::size_t pair, const std::vector<Tally>& tallies) const {
  const auto& [expected, actual, is_in_place, change] = pairs_[pair];
  const auto& [name, range, stride, fields, normalized] = expected.written;
  Mismatch mismatch{.buffer = name,
                    .numbers = (range.size + stride - 1) / stride * fields.size(),
                    .first = UINT64_MAX};
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].pair != pair || tallies[i].differing == 0) continue;
    mismatch.differing += tallies[i].differing;
    mismatch.largest = std::max<double>(mismatch.largest, tallies[i].largest);
    const std::uint64_t element = ~tallies[i].first_inverted;
    mismatch.first = std::min(mismatch.first, element * fields.size() + fields_[i].place);
  }
  const std::uint64_t element = mismatch.first / fields.size();
  const NumberField field = fields[mismatch.first % fields.size()];
  const long double first = number_at(expected, element, field);
  const long double second = number_at(actual, element, field);
  const int digits = is_float(field.type) && size_of(field.type) < 8 ? 7 : 20;
  mismatch.expected = std::format("{:.{}g}", first, digits);
  mismatch.actual = std::format("{:.{}g}", second, digits);
  mismatch.is_finite = std::isfinite(first) && std::isfinite(second);
  return mismatch;
}

}  // namespace vkdyno::engine
