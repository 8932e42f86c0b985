#include "engine/measure/outliers.hpp"

#include <algorithm>
#include <cmath>

namespace vkdyno::engine {
namespace {

long double extreme_of(const Bytes& bytes, std::uint32_t stride, NumberField field,
                       Extreme extreme) {
  std::vector<long double> values;
  for (std::size_t at = field.offset; at + size_of(field.type) <= bytes.size(); at += stride) {
    values.push_back(get_number(field.type, &bytes[at]));
  }
  if (values.empty()) return 0;
  return extreme == Extreme::high ? std::ranges::max(values) : std::ranges::min(values);
}

long double within_type(long double value, core::NumberType type) {
  if (is_float(type)) return value;
  const int bits = 8 * static_cast<int>(size_of(type)) - (is_signed(type) ? 1 : 0);
  const long double end = std::ldexp(1.0L, bits);
  return std::clamp(value, is_signed(type) ? -end : 0, end - 1);
}

}  // namespace

std::vector<NumberPlace> sample_of(const WrittenRange& input, std::uint64_t step,
                                   core::FunctionRef<bool(std::uint64_t)> is_wanted) {
  constexpr std::size_t most = 64;
  std::vector<NumberPlace> sample;
  NumberPlace last;
  std::uint64_t seen = 0;
  std::uint64_t every = 1;
  const std::uint64_t end = input.range.offset + input.range.size;
  step = std::max<std::uint64_t>(step / input.stride, 1) * input.stride;
  for (std::uint64_t element = input.range.offset; element < end; element += step) {
    for (std::size_t field = 0; field < input.fields.size(); ++field) {
      const std::uint64_t offset = element + input.fields[field].offset;
      if (offset >= end || !is_wanted(offset)) continue;
      last = {offset, field};
      if (seen++ % every != 0) continue;
      sample.push_back(last);
      if (sample.size() < most) continue;
      for (std::size_t i = 0; i < most / 2; ++i) sample[i] = sample[2 * i];
      sample.resize(most / 2);
      every *= 2;
    }
  }
  if (!sample.empty() && sample.back().offset != last.offset) sample.push_back(last);
  return sample;
}

std::vector<Outlier> outliers_at(std::span<const NumberPlace> places, const WrittenRange& input,
                                 const Bytes& first_bytes, Extreme extreme) {
  std::vector<Outlier> outliers;
  for (const NumberPlace& place : places) {
    const NumberField field = input.fields[place.field];
    const long double bound = extreme_of(first_bytes, input.stride, field, extreme);
    const long double factor = std::exp2(1 + static_cast<long double>(outliers.size()) /
                                                 static_cast<long double>(places.size()));
    const bool grows = (bound > 0) == (extreme == Extreme::high);
    Bytes bytes(size_of(field.type), '\0');
    put_number(field.type, within_type(grows ? bound * factor : bound / factor, field.type),
               bytes.data());
    outliers.push_back({place.offset, std::move(bytes)});
  }
  return outliers;
}

TimedPlan with_outliers(TimedPlan plan, const Range& input, std::span<const Outlier> outliers) {
  constexpr std::uint64_t widest = 8;
  const auto source = static_cast<std::uint32_t>(plan.workload.buffers.size());
  Bytes all(outliers.size() * widest, '\0');
  for (std::size_t i = 0; i < outliers.size(); ++i) {
    const auto& [offset, bytes] = outliers[i];
    if (offset + bytes.size() > input.offset + input.size) continue;
    bytes.copy(&all[i * widest], widest);
    plan.reset.emplace_back(
        Copy{{source, i * widest, bytes.size()}, {input.buffer, offset, bytes.size()}});
  }
  plan.workload.buffers.push_back({.size = all.size(), .data = all});
  return plan;
}

}  // namespace vkdyno::engine
