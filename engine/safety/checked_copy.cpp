#include "engine/safety/checked_copy.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <format>
#include <set>

#include "engine/safety/report_layout.hpp"
#include "engine/safety/unrolling.hpp"
#include "engine/spirv/check.hpp"

namespace vkdyno::engine {
namespace {

constexpr std::uint64_t word_bytes = sizeof(std::uint32_t);

/// The bitmaps are read back in a few milliseconds.
constexpr std::uint64_t max_bitmap_bytes = 8U << 20U;

/// A matrix that strays is moved to its buffer's start, where its longest row must find memory.
constexpr std::uint64_t longest_row_bytes = 8192;

std::vector<std::uint32_t> words_of(const Bytes& bytes) {
  std::vector<std::uint32_t> words(bytes.size() / word_bytes);
  std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  return words;
}

std::uint32_t free_binding(const Program& program, const Interface& interface) {
  std::uint32_t binding = 0;
  const auto pass = [&](const auto& taken) {
    if (taken.set == 0) binding = std::max(binding, taken.binding + 1);
  };
  std::ranges::for_each(interface.resources, pass);
  std::ranges::for_each(program.bindings, pass);
  return binding;
}

std::vector<Range> ranges_bound_to(const Program& program, const Resource& resource) {
  for (const Binding& bound : program.bindings) {
    if (resource.shares_binding(bound)) return bound.elements;
  }
  return {};
}

/// The variables of the buffers to which the program writes under no name.
std::set<Id> inputs_of(const Program& program, const Interface& interface) {
  std::set<std::uint32_t> written;
  for (const Resource& resource : interface.resources) {
    for (const Range& range : ranges_bound_to(program, resource)) {
      if (resource.written) written.insert(range.buffer);
    }
  }
  std::set<Id> inputs;
  const auto is_written = [&](const Range& range) { return written.contains(range.buffer); };
  for (const Resource& resource : interface.resources) {
    if (std::ranges::none_of(ranges_bound_to(program, resource), is_written))
      inputs.insert(resource.variable);
  }
  return inputs;
}

/// A stray index is replaced by zero, so there must be memory for an array's first element.
void make_room(Workload& workload, const Program& program, const Interface& interface) {
  for (const Resource& resource : interface.resources) {
    std::uint64_t least = interface.uses_matrices ? longest_row_bytes : 0;
    for (const Member& member : resource.members) {
      least = std::max(least, member.offset + std::max(member.size, member.stride));
    }
    for (const Range& range : ranges_bound_to(program, resource)) {
      std::uint64_t& size = workload.buffers.at(range.buffer).size;
      if (resource.used) size = std::max(size, range.offset + least);
    }
  }
}

}  // namespace

std::string Overrun::text() const {
  const std::string name = array.empty() ? "an array" : array;
  std::string how = std::format("it uses index {} of {}", static_cast<std::int32_t>(index), name);
  if (kind == FaultSite::Kind::matrix) how = "a cooperative matrix reaches past the end of " + name;
  if (kind == FaultSite::Kind::range) {
    how = std::format("it uses byte {} of {}, which is past the range that is bound", index, name);
  }
  if (kind == FaultSite::Kind::address) {
    how =
        "it uses a device address that is misaligned, or outside the buffers whose addresses it "
        "is given";
  }
  return std::format("{} goes out of bounds: {}", shader, how);
}

CheckedCopy::CheckedCopy(Workload original, const GpuCommands& commands, Counting counting)
    : workload_(std::move(original)),
      report_(static_cast<std::uint32_t>(workload_.buffers.size())),
      shift_(static_cast<std::uint32_t>(std::countr_zero(counting.least_unit))),
      words_(report::header_words) {
  std::uint64_t total = 0;
  for (const Buffer& buffer : workload_.buffers) {
    total += buffer.size;
    bitmaps_.push_back({buffer.size});
  }
  while ((total >> shift_) / 4 > max_bitmap_bytes) ++shift_;
  workload_.buffers.emplace_back();
  for (std::uint32_t i = 0; i < workload_.programs.size(); ++i) instrument(i, counting.inputs);
  add_address_records(commands);
  add_report();
}

std::uint32_t CheckedCopy::add_record(const Range& range) {
  const auto first = static_cast<std::uint32_t>(words_.size());
  words_.resize(first + report::record_words);
  records_[first] = range;
  return first;
}

void CheckedCopy::instrument(std::uint32_t index, bool counts_inputs) {
  Program& program = workload_.programs[index];
  CheckedProgram& made = programs_.emplace_back(reflect(program));
  make_room(workload_, program, made.interface);
  AccessChecks checks{.binding = free_binding(program, made.interface),
                      .shift = shift_,
                      .first_added_id = program.code.at(spirv_bound_word)};
  for (const Binding& bound : program.bindings) {
    if (bound.type < Descriptor::uniform_buffer) continue;
    for (std::size_t i = 0; i < bound.elements.size(); ++i) {
      Range range = bound.elements[i];
      if (i < bound.dynamic_offsets.size()) range.offset += bound.dynamic_offsets[i];
      checks.records.try_emplace({bound.set, bound.binding}, add_record(range));
    }
  }
  if (!counts_inputs) checks.uncounted = inputs_of(program, made.interface);
  made.first_fault = checks.first_fault = static_cast<std::uint32_t>(words_.size());

  program.code = without_unrolled_accesses(Module(program.code));
  // The loops come first, so that those of the access checks get no limits.
  auto limited = with_loop_limits(Module(program.code, program.specialization), program.entry,
                                  checks.binding + 1);
  if (limited) program.code = std::move(*limited);
  CheckedCode checked = with_access_checks(program, checks);
  note_uses(program, made.interface, checked);
  const Module module(program.code);
  for (const FaultSite& site : checked.sites)
    made.array_names.push_back(module.name(site.variable));
  made.sites = std::move(checked.sites);
  words_.resize(words_.size() + report::fault_words * made.sites.size());
  if (!made.sites.empty()) {
    clearing_.emplace_back(Fill{report_range(made.first_fault, words_.size() - made.first_fault)});
  }
  program.code = std::move(checked.code);

  if (limited) {
    const Range range{static_cast<std::uint32_t>(workload_.buffers.size()), 0, sizeof(LoopWords)};
    workload_.buffers.push_back({range.size});
    program.bindings.push_back({.binding = checks.binding + 1, .elements = {range}});
    loops_.add(index, program.name, range);
  }
  program.bindings.push_back({.binding = checks.binding, .elements = {{report_}}});
}

void CheckedCopy::note_uses(const Program& program, const Interface& interface,
                            const CheckedCode& checked) {
  for (Bitmaps& bitmaps : bitmaps_) bitmaps.counted &= !checked.all_uncounted;
  for (const Resource& resource : interface.resources) {
    for (const Range& range : ranges_bound_to(program, resource)) {
      Bitmaps& bitmaps = bitmaps_.at(range.buffer);
      bitmaps.may_be_read |= resource.read;
      bitmaps.may_be_written |= resource.written;
      bitmaps.counted &= !(resource.used && resource.is_texel_buffer()) &&
                         !checked.uncounted.contains(resource.variable);
    }
  }
}

void CheckedCopy::add_address_records(const GpuCommands& commands) {
  std::set<std::uint32_t> addressed;
  const auto add = [&](const std::vector<Address>& addresses) {
    for (const Address& address : addresses) addressed.insert(address.buffer);
  };
  for (const Buffer& buffer : workload_.buffers) add(buffer.addresses);
  for (const GpuCommand& command : commands) {
    if (const auto* dispatch = std::get_if<Dispatch>(&command)) add(dispatch->addresses);
  }
  words_[report::first_address_record] = static_cast<std::uint32_t>(words_.size());
  for (const std::uint32_t buffer : addressed) {
    Bitmaps& bitmaps = bitmaps_.at(buffer);
    bitmaps.may_be_read = bitmaps.may_be_written = true;
    const std::uint32_t record = add_record({buffer, 0, bitmaps.buffer_size});
    workload_.buffers[report_].addresses.push_back(
        {(record + report::address) * word_bytes, buffer});
  }
  words_[report::address_records_end] = static_cast<std::uint32_t>(words_.size());

  const bool follows_addresses = std::ranges::any_of(programs_, [](const CheckedProgram& one) {
    return one.interface.addresses.read || one.interface.addresses.written;
  });
  if (!follows_addresses) return;
  const auto scratch = static_cast<std::uint32_t>(workload_.buffers.size());
  workload_.buffers.push_back({report::scratch_bytes});
  workload_.buffers[report_].addresses.push_back({report::scratch_address * word_bytes, scratch});
  // A shader that follows a list through it then finds the list's end.
  clearing_.emplace_back(Fill{{scratch, 0, report::scratch_bytes}});
}

void CheckedCopy::add_report() {
  std::uint64_t end = words_.size();
  for (std::uint32_t i = 0; i < bitmaps_.size(); ++i) {
    bitmaps_[i].first_word = end;
    bitmaps_[i].words = (workload_.buffers[i].size >> shift_) / 32 + 1;
    end += 2 * bitmaps_[i].words;
  }
  for (const auto& [record, range] : records_) {
    const Bitmaps& bitmaps = bitmaps_.at(range.buffer);
    const auto fields = std::span(words_).subspan(record, report::record_words);
    const auto put = [&](report::Record word, std::uint64_t value) {
      fields[word] = static_cast<std::uint32_t>(std::min<std::uint64_t>(value, UINT32_MAX));
    };
    put(report::first_read_bit, 32 * bitmaps.first_word + (range.offset >> shift_));
    put(report::first_written_bit,
        32 * (bitmaps.first_word + bitmaps.words) + (range.offset >> shift_));
    put(report::size, range.size);
  }
  // The last word takes the marks that would fall outside.
  Buffer& report = workload_.buffers[report_];
  report.size = (end + 1) * word_bytes;
  report.data.assign(reinterpret_cast<const char*>(words_.data()), words_.size() * word_bytes);
  for (Program& program : workload_.programs)
    program.bindings.back().elements[0].size = report.size;
  clearing_.emplace_back(Fill{report_range(0, report::cleared_end)});
  clearing_.emplace_back(Fill{report_range(words_.size(), end + 1 - words_.size())});
}

Range CheckedCopy::report_range(std::uint64_t first_word, std::uint64_t words) const {
  return {report_, first_word * word_bytes, words * word_bytes};
}

std::optional<Overrun> CheckedCopy::overrun_in(const std::vector<std::uint32_t>& words) const {
  std::optional<Overrun> worst;
  // What follows a program that strayed has wrong input, so only the first one counts.
  for (std::size_t i = 0; i < programs_.size() && !worst; ++i) {
    const auto& [interface, first_fault, sites, array_names] = programs_[i];
    const Program& program = workload_.programs[i];
    for (std::size_t site = 0; site < sites.size(); ++site) {
      const auto fault = std::span(words).subspan(first_fault + report::fault_words * site);
      const std::uint32_t index = fault[report::highest_index];
      if (fault[report::happened] == 0 || (worst && worst->index >= index)) continue;
      worst = {sites[site].kind, program.name, array_names[site], index};
      const auto resource =
          std::ranges::find(interface.resources, sites[site].variable, &Resource::variable);
      if (resource == interface.resources.end()) continue;
      worst->array = resource->names.front();
      worst->resource = *resource;
      worst->buffers = ranges_bound_to(program, *resource);
    }
  }
  return worst;
}

Findings CheckedCopy::findings(core::FunctionRef<Bytes(const Range&)> read) const {
  const std::vector<std::uint32_t> words = words_of(read(report_range(0, words_.size())));
  Findings found{overrun_in(words)};
  if (found.overrun) return found;
  const auto wide = [&](report::Header at) {
    return words[at] | std::uint64_t{words[at + 1]} << 32U;
  };
  found.unit = std::uint64_t{1} << shift_;
  found.bytes_accessed = wide(report::bytes_accessed);
  found.operations = wide(report::operations);
  found.wrote = (words[report::flags] & report::wrote_uncounted) != 0;
  for (const Bitmaps& bitmaps : bitmaps_) {
    const auto bitmap_at = [&](std::uint64_t first_word) {
      return words_of(read(report_range(first_word, bitmaps.words)));
    };
    const auto bytes_in = [&](const std::vector<std::uint32_t>& bitmap) {
      std::uint64_t bits = 0;
      for (const std::uint32_t word : bitmap)
        bits += static_cast<std::uint64_t>(std::popcount(word));
      return std::min(bits << shift_, bitmaps.buffer_size);
    };
    Touched& touched = found.buffers.emplace_back(Touched{.counted = bitmaps.counted});
    if (bitmaps.may_be_read && bitmaps.counted) touched.read_bits = bitmap_at(bitmaps.first_word);
    touched.read = bytes_in(touched.read_bits);
    if (bitmaps.may_be_written)
      touched.written = bytes_in(bitmap_at(bitmaps.first_word + bitmaps.words));
    found.wrote |= touched.written > 0;
  }
  return found;
}

std::vector<Program> checked_programs(const Workload& workload, Counting counting) {
  return CheckedCopy(workload, {}, counting).workload().programs;
}

}  // namespace vkdyno::engine
