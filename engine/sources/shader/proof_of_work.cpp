#include "engine/sources/shader/proof_of_work.hpp"

#include <algorithm>
#include <format>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace vkdyno::engine {
namespace {

std::string bytes_text(std::int64_t bytes) {
  return core::format_quantity(static_cast<double>(bytes), "B");
}

/// Says which buffers had less than half of their bytes touched, the largest first.
std::string hardly_touched(std::vector<core::BufferUse> uses) {
  constexpr std::size_t most = 3;
  std::erase_if(
      uses, [](const core::BufferUse& use) { return 2 * (use.read + use.written) >= use.bytes; });
  std::ranges::stable_sort(uses, std::greater(), &core::BufferUse::bytes);
  std::vector<std::string> parts;
  for (const core::BufferUse& use : std::span(uses).first(std::min(uses.size(), most))) {
    const std::int64_t touched = std::max(use.read, use.written);
    parts.push_back(std::format("{} of the {} of buffer {}",
                                touched == 0 ? "none" : bytes_text(touched), bytes_text(use.bytes),
                                use.name));
  }
  return core::join(parts, ", ");
}

/// A kernel may rightly touch little, and work may be counted generously. So it takes both: a
/// buffer that was hardly touched, and over twice the work that all its instructions can have done.
void judge_stated_work(Context& context, const Findings& found, Remarks& remarks) {
  const std::string hardly = hardly_touched(remarks.buffers);
  for (const auto& [unit, amount] : context.description.work) {
    const auto stated = static_cast<double>(context.scope.number(amount));
    std::uint64_t most = std::max(found.bytes_accessed, found.operations);
    if (unit == "B") most = found.bytes_accessed;
    if (unit == "FLOP") most = found.operations;
    if (found.wrote && (hardly.empty() || stated <= 2 * static_cast<double>(most))) continue;
    std::string why = "it wrote nothing";
    if (found.wrote)
      why = "it did at most " + core::format_quantity(static_cast<double>(most), unit);
    remarks.withdrawn_metrics.push_back(rate_name(unit));
    remarks.warnings.push_back(std::format(
        "there is no {}, since the kernel did not do the stated {}: {}{}", rate_name(unit),
        core::format_quantity(stated, unit), why, hardly.empty() ? "" : ", and touched " + hardly));
  }
}

}  // namespace

std::string rate_name(const std::string& unit) {
  if (unit == "FLOP") return "throughput";
  return unit == "B" ? "bandwidth" : core::lower_case(unit) + "_rate";
}

Metric work_rate(std::string name, const std::string& unit, std::function<double()> amount) {
  Metric metric = rate(std::move(name), unit + "/s");
  metric.value = [amount = std::move(amount)](const RoundData& round) {
    return amount() / round.seconds;
  };
  return metric;
}

void require_stated_writes(Context& context, const KernelResources& resources,
                           const Findings& found) {
  for (std::uint32_t i = 0; i < resources.buffers.size(); ++i) {
    const ShaderBuffer& buffer = resources.buffers[i];
    if (!buffer.spec().written) continue;
    const auto wanted = static_cast<std::int64_t>(context.scope.whole(
        *buffer.spec().written, "`written` of " + buffer.name(), 0, buffer.exact_size()));
    const Touched& touched = found.buffers.at(i);
    const auto written = static_cast<std::int64_t>(touched.written);
    if (!touched.counted || !falls_short(written, wanted) ||
        std::ranges::any_of(buffer.written_ranges(i), &WrittenRange::has_padding)) {
      continue;
    }
    throw core::Error(core::ErrorKind::failed,
                      std::format("wrong output: it writes {} of {}, and `written` asks for {}",
                                  bytes_text(written), buffer.name(), bytes_text(wanted)));
  }
}

void report_work(Context& context, const KernelResources& resources, const Findings& found,
                 Remarks& remarks) {
  bool all_counted = true;
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < resources.buffers.size(); ++i) {
    const ShaderBuffer& buffer = resources.buffers[i];
    const Touched& touched = found.buffers.at(i);
    if (!touched.counted || buffer.has(BufferView::Kind::image)) {
      all_counted = false;
      continue;
    }
    const auto within = [&](std::uint64_t bytes) {
      return static_cast<std::int64_t>(std::min(bytes, buffer.exact_size()));
    };
    remarks.buffers.push_back(
        {buffer.name(), within(UINT64_MAX), within(touched.read), within(touched.written)});
    total +=
        static_cast<std::uint64_t>(remarks.buffers.back().read + remarks.buffers.back().written);
  }
  judge_stated_work(context, found, remarks);
  if (!context.description.work.empty()) return;
  if (found.wrote && all_counted) {
    remarks.added_metrics.push_back(work_rate(std::string(core::touched_bandwidth_metric), "B",
                                              [total] { return static_cast<double>(total); }));
  }
  // One that cannot write at all has its own warning.
  if (!found.wrote && std::ranges::any_of(resources.buffers, &ShaderBuffer::written)) {
    remarks.warnings.emplace_back("the kernel wrote nothing with these inputs");
  }
}

}  // namespace vkdyno::engine
