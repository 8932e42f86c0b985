#include "engine/measure/work_hash.hpp"

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/parallel.hpp"
#include "core/work/description.hpp"
#include "engine/process/wire.hpp"

namespace vkdyno::engine {
namespace {

std::string short_hash(const std::string& bytes) {
  return core::sha256(bytes).substr(0, 16);
}

}  // namespace

std::string hash_of_code(const std::vector<Program>& programs) {
  std::string code;
  for (const Program& program : programs) {
    wire::put(code, program.code);
    wire::put(code, program.entry);
    wire::put(code, program.specialization);
  }
  return short_hash(code);
}

std::string hash_of_work(const TimedPlan& plan) {
  std::string work = hash_of_code(plan.workload.programs);
  for (const Program& program : plan.workload.programs) {
    wire::put(work, program.bindings);
    wire::put(work, program.subgroup_size);
  }
  for (const Buffer& buffer : plan.workload.buffers) {
    wire::put(work, buffer.size);
    wire::put(work, buffer.memory);
    wire::put(work, buffer.data);
    if (buffer.file && buffer.file->size() <= core::max_loaded_file_bytes) {
      wire::put(work, buffer.file->hash());
    }
  }
  wire::put(work, plan.workload.images);
  wire::put(work, plan.set_up);
  wire::put(work, plan.reset);
  wire::put(work, plan.timed({}));
  wire::put(work, plan.sampling.cache);
  return short_hash(work);
}

void hash_inputs_ahead(const core::JobSpec& spec, const std::stop_token& stop) {
  std::vector<const core::File*> files;
  spec.for_each_work([&](const core::Work& work) {
    if (!work.description) return;
    for (const auto& [name, buffer] : work.description->buffers) {
      const auto file = work.files.find(buffer.file);
      if (file == work.files.end() || file->second.place() != core::File::Place::disk) continue;
      if (spec.is_paired() || file->second.size() <= core::max_loaded_file_bytes) {
        files.push_back(&file->second);
      }
    }
  });
  std::ranges::sort(files, std::greater(), &core::File::size);
  core::share_out(files.size(), files.size(), [&](std::size_t i, std::size_t) {
    try {
      if (!stop.stop_requested()) files[i]->hash();
    } catch (const core::Error&) {  // NOLINT(bugprone-empty-catch): its case will report it
    }
  });
}

}  // namespace vkdyno::engine
