#include "engine/measure/sharing.hpp"

#include <algorithm>
#include <set>

#include "engine/process/wire.hpp"

namespace vkdyno::engine {
namespace {

template <class... Parts>
std::size_t hash_of(const Parts&... parts) {
  std::string bytes;
  (wire::put(bytes, parts), ...);
  return std::hash<std::string>()(bytes);
}

std::set<std::uint32_t> written_buffers(const TimedPlan& plan) {
  std::set<std::uint32_t> written;
  for (const WrittenRange& one : plan.checks.written) written.insert(one.range.buffer);
  return written;
}

/// Mixes into each buffer's hash what the commands write there. False where that cannot be
/// followed.
bool follow(const GpuCommands& commands, std::vector<std::size_t>& prints) {
  for (const GpuCommand& command : commands) {
    if (const auto* copy = std::get_if<Copy>(&command)) {
      std::size_t& print = prints.at(copy->to.buffer);
      print = hash_of(print, prints.at(copy->from.buffer), copy->from.offset, copy->to.offset,
                      copy->from.size);
    } else if (const auto* fill = std::get_if<Fill>(&command)) {
      std::size_t& print = prints.at(fill->range.buffer);
      print = hash_of(print, fill->range.offset, fill->range.size, fill->word);
    } else if (!std::holds_alternative<CopyToImage>(command)) {
      return false;
    }
  }
  return true;
}

/// For each buffer, a hash of its contents after set-up. Empty where they cannot be followed.
std::vector<std::size_t> initial_fingerprints(const TimedPlan& plan) {
  std::vector<std::size_t> prints;
  for (Buffer buffer : plan.workload.buffers) {
    // Two sides may have the same file in different places.
    const auto file = std::exchange(buffer.file, std::nullopt);
    prints.push_back(hash_of(buffer, file ? file->hash() : ""));
  }
  if (!follow(plan.set_up, prints)) prints.clear();
  return prints;
}

/// The same before each sample, and with whether the sample writes there.
std::vector<std::size_t> fingerprints(const TimedPlan& plan) {
  std::vector<std::size_t> prints = initial_fingerprints(plan);
  if (prints.empty() || !follow(plan.reset, prints)) return {};
  for (const std::uint32_t buffer : written_buffers(plan)) prints[buffer] = hash_of(prints[buffer]);
  return prints;
}

using Inputs = std::map<std::size_t, const Buffer*>;

/// By their fingerprints. A buffer that is both read and written has its first contents in another,
/// from which it is reset.
Inputs inputs_of(const TimedPlan& plan) {
  const std::vector<std::size_t> prints = initial_fingerprints(plan);
  const std::set<std::uint32_t> written = written_buffers(plan);
  Inputs inputs;
  for (std::uint32_t i = 0; i < prints.size(); ++i) {
    if (!written.contains(i)) inputs.emplace(prints[i], &plan.workload.buffers[i]);
  }
  return inputs;
}

Bytes first_bytes(const Buffer& buffer) {
  constexpr std::size_t most = 1U << 16U;
  Bytes bytes = buffer.data.substr(0, most);
  if (const std::size_t given = bytes.size(); buffer.file && buffer.file->size() > given) {
    bytes.resize(std::min<std::uint64_t>(buffer.file->size(), most));
    buffer.file->read(given, std::span(bytes).subspan(given));
  }
  return bytes;
}

/// A buffer of default size grows for a side that reads further, as one with a wrong stride does.
/// That side must not go unchecked for it.
bool is_resized(const Buffer& one, const Buffer& other) {
  if (one.size == other.size) return false;
  const Bytes first = first_bytes(one);
  const Bytes second = first_bytes(other);
  return !first.empty() && !second.empty() &&
         (first.starts_with(second) || second.starts_with(first));
}

bool lacks_some(const Inputs& own, const Inputs& others) {
  return std::ranges::any_of(others, [&](const auto& other) {
    return !own.contains(other.first) && std::ranges::none_of(own, [&](const auto& one) {
      return !others.contains(one.first) && is_resized(*one.second, *other.second);
    });
  });
}

/// A device address leads to the memory of the plan that wrote it, so it must not be shared.
std::set<std::uint32_t> address_holders(const TimedPlan& plan) {
  std::set<std::uint32_t> holders;
  for (std::uint32_t i = 0; i < plan.workload.buffers.size(); ++i) {
    if (!plan.workload.buffers[i].addresses.empty()) holders.insert(i);
  }
  for (const GpuCommands* commands : {&plan.set_up, &plan.reset}) {
    for (const GpuCommand& command : *commands) {
      const auto* copy = std::get_if<Copy>(&command);
      if (copy != nullptr && holders.contains(copy->from.buffer)) holders.insert(copy->to.buffer);
    }
  }
  return holders;
}

/// Such a buffer only keeps the first contents of another, and no timed command uses it.
std::set<std::uint32_t> copy_sources(const TimedPlan& plan) {
  std::set<std::uint32_t> sources;
  for (const GpuCommands* commands : {&plan.set_up, &plan.reset}) {
    for (const GpuCommand& command : *commands) {
      const auto* copy = std::get_if<Copy>(&command);
      if (copy != nullptr && copy->from.buffer != copy->to.buffer)
        sources.insert(copy->from.buffer);
    }
  }
  return sources;
}

bool is_same_builtin(const Measurement& one, const Measurement& other) {
  const auto all_of = [](const Measurement& measurement) {
    const TimedPlan& plan = measurement.timed_plan();
    return hash_of(measurement.label(), plan.workload, plan.set_up);
  };
  return !one.task.own && !other.task.own && all_of(one) == all_of(other);
}

}  // namespace

std::map<std::uint32_t, std::uint32_t> agreeing_buffers(const TimedPlan& lender,
                                                        const TimedPlan& borrower) {
  std::multimap<std::size_t, std::uint32_t> offered;
  const std::vector<std::size_t> lent = fingerprints(lender);
  for (std::uint32_t i = 0; i < lent.size(); ++i) offered.emplace(lent[i], i);
  std::map<std::uint32_t, std::uint32_t> agreeing;
  const std::vector<std::size_t> wanted = fingerprints(borrower);
  for (std::uint32_t i = 0; i < wanted.size(); ++i) {
    // Buffers with equal contents match in their order.
    const auto [first, end] = offered.equal_range(wanted[i]);
    if (first != end) agreeing[i] = offered.extract(first).mapped();
  }
  for (const std::uint32_t holder : address_holders(borrower)) agreeing.erase(holder);
  return agreeing;
}

std::set<std::uint32_t> exchangeable_buffers(const TimedPlan& lender, const TimedPlan& borrower,
                                             std::uint64_t most_bytes) {
  std::set<std::uint32_t> excluded;
  for (const auto& [own, lent] : agreeing_buffers(lender, borrower)) excluded.insert({own, lent});
  for (const TimedPlan* plan : {&lender, &borrower}) {
    if (fingerprints(*plan).empty() || !plan->workload.images.empty()) return {};
    excluded.merge(address_holders(*plan));
    excluded.merge(copy_sources(*plan));
  }
  const std::vector<Buffer>& first = lender.workload.buffers;
  const std::vector<Buffer>& second = borrower.workload.buffers;
  std::set<std::uint32_t> alike;
  std::uint64_t bytes = 0;
  for (std::uint32_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (excluded.contains(i) || first[i].size != second[i].size ||
        first[i].memory != second[i].memory)
      continue;
    alike.insert(i);
    bytes += first[i].size;
  }
  return bytes <= most_bytes ? alike : std::set<std::uint32_t>();
}

bool have_different_inputs(const TimedPlan& one, const TimedPlan& other) {
  const Inputs first = inputs_of(one);
  const Inputs second = inputs_of(other);
  return lacks_some(first, second) && lacks_some(second, first);
}

std::map<std::uint32_t, std::uint32_t> shared_buffers(const Measurement& lender,
                                                      const Measurement& borrower,
                                                      Sharing sharing) {
  const TimedPlan& plan = borrower.timed_plan();
  std::map<std::uint32_t, std::uint32_t> shared;
  if (lender.task.own && borrower.task.own) {
    shared = agreeing_buffers(lender.timed_plan(), plan);
    if (sharing == Sharing::inputs) {
      for (const std::uint32_t buffer : written_buffers(plan)) shared.erase(buffer);
    }
  } else if (sharing == Sharing::all && is_same_builtin(lender, borrower)) {
    for (std::uint32_t i = 0; i < plan.workload.buffers.size(); ++i) shared[i] = i;
  }
  return shared;
}

}  // namespace vkdyno::engine
