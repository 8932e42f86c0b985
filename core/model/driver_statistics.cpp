#include "core/model/driver_statistics.hpp"

#include <algorithm>
#include <cctype>
#include <format>

#include "core/base/text.hpp"

namespace vkdyno::core {
namespace {

struct Meaning {
  std::string_view unit;
  Better better;
  std::vector<std::string_view> metrics;
};

const std::vector<Meaning>& meanings() {
  using enum Better;
  // clang-format off
  static const std::vector<Meaning> all{
      {"", higher, {"subgroups_per_simd", "vopd", "max_waves_per_core", "threads", "thread_count",
                    "max_dispatch_width", "max_warps_sm"}},
      {"B", lower, {"code_size", "binary_size", "lds_size", "scratch", "scratch_size", "spill_size",
                    "scratch_memory_size", "workgroup_memory_size", "slm_size", "stack_size",
                    "local_memory_size", "shared_memory_size", "shared_size"}},
      {"vec4", lower, {"const_file_size"}},
      {"cycles", lower, {"cycles", "cycle_count", "static_cycle_count", "latency",
                         "inverse_throughput", "estimated_cycles_stalled_on_ss",
                         "estimated_cycles_stalled_on_sy", "qpu_read_stalls"}},
      {"", lower, {
          // Several drivers
          "instructions", "instruction_count", "loops", "loop_count", "spills", "spill_count",
          "fills", "fill_count", "registers", "register_count", "registers_used",
          // RADV
          "sgprs", "vgprs", "spilled_sgprs", "spilled_vgprs", "pre_sched_sgprs", "pre_sched_vgprs",
          "combined_inputs", "combined_outputs", "copies", "branches", "vmem_clause", "smem_clause",
          "valu", "salu", "vmem", "smem",
          // ANV
          "sends", "send_count", "grf_registers", "max_live_registers", "push_constant_ranges",
          "push_constant_registers", "non_ssa_regs_after_nir",
          // Turnip
          "nops_count", "mov_count", "cov_count", "stp_count", "ldp_count", "half_registers_used",
          "last_interpolation_instruction", "last_helper_instruction", "early_preamble",
          "instructions_with_ss_sync_bit", "instructions_with_sy_sync_bit",
          "preamble_instruction_count", "cat0_instructions", "cat1_instructions",
          "cat2_instructions", "cat3_instructions", "cat4_instructions", "cat5_instructions",
          "cat6_instructions", "cat7_instructions",
          // NVK
          "number_of_gprs", "spills_to_memory", "fills_from_memory", "spills_to_reg",
          "fills_from_reg",
          // Honeykrisp
          "alu", "fscib", "ic", "gprs", "uniforms", "preamble_instructions",
          // PanVK
          "bundles", "quadwords", "tuples", "clauses", "arithmetic", "texture", "load_store",
          "varying", "preloads", "spill_cost", "uniforms_used", "fma", "cvt", "sfu",
          // V3DV and PowerVR
          "tmu_spills", "tmu_fills", "temp_count", "vtxin_count", "inst_group_count",
          "main_inst_group_count", "bitwise_inst_group_count", "control_inst_group_count"}},
  };
  // clang-format on
  return all;
}

}  // namespace

std::string metric_name(std::string_view statistic) {
  std::string name;
  for (const char c : lower_case(statistic.substr(0, 200))) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "statistic" : name;
}

StatisticKind statistic_kind(std::string_view metric) {
  if (metric == "hash") return StatisticKind::code_hash;
  return metric.ends_with("_hash") ? StatisticKind::input_hash : StatisticKind::amount;
}

std::optional<Quantity> statistic_quantity(const std::string& metric,
                                           std::span<const std::string> beside,
                                           const Directions& chosen) {
  std::optional<Quantity> quantity;
  for (const auto& [unit, better, metrics] : meanings()) {
    if (std::ranges::count(metrics, metric) == 0) continue;
    quantity = {.metric = metric, .unit = std::string(unit), .better = better};
  }
  // Turnip, the only driver that counts NOPs, gives this one in another unit than all the others.
  if (metric == "code_size" && std::ranges::count(beside, "nops_count") > 0)
    quantity->unit = "dwords";
  for (const auto& [statistic, better] : chosen) {
    if (metric_name(statistic) != metric) continue;
    if (!quantity) quantity = {.metric = metric};
    quantity->better = better;
  }
  return quantity;
}

std::string unknown_statistics_warning(const std::map<std::string, double>& values) {
  std::vector<std::string> listed;
  for (const auto& [metric, value] : values)
    listed.push_back(std::format("{} = {}", metric, value));
  return std::format(
      "no direction is known for {}, so it gets no verdict unless --better gives one",
      first_bytes(join(listed, ", "), 3000));
}

}  // namespace vkdyno::core
