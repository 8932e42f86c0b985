#include "cli/print/job_json.hpp"

#include <algorithm>
#include <set>

#include "cli/print/output.hpp"
#include "cli/work/known_hashes.hpp"
#include "core/base/parallel.hpp"
#include "core/work/description.hpp"
#include "core/work/files.hpp"

namespace vkdyno::cli {
namespace {

void name_data_by_hash(core::JobSpec& request) {
  std::vector<core::File*> data;
  request.for_each_work([&](core::Work& work) {
    if (!work.description) return;
    std::set<std::string> paths;
    core::Description description = *work.description;
    description.for_each_file([&](const std::string& path, core::Description::FileKind kind) {
      if (kind == core::Description::FileKind::contents)
        paths.insert(core::path_from({}, path).value_or(path));
    });
    for (auto& [path, file] : work.files) {
      const bool is_data = paths.contains(path) || file.place() == core::File::Place::disk;
      if (is_data && file.place() != core::File::Place::daemon) data.push_back(&file);
    }
  });
  std::ranges::sort(data, std::greater(), &core::File::size);
  core::share_out(data.size(), data.size(), [&](std::size_t i, std::size_t) {
    *data[i] = core::File::with_hash(with_known_hash(*data[i]).hash());
  });
}

}  // namespace

void print_job_json(core::Job job) {
  if (job.request) name_data_by_hash(*job.request);
  print_json(job);
}

}  // namespace vkdyno::cli
