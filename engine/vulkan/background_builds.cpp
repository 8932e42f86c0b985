#include "engine/vulkan/background_builds.hpp"

#include "core/base/parallel.hpp"

namespace vkdyno::engine {

BackgroundBuilds::BackgroundBuilds(const vk::raii::Device& device, std::vector<Program> programs,
                                   Resources resources, std::uint32_t push_bytes)
    : device_(device),
      programs_(std::move(programs)),
      resources_(std::move(resources)),
      push_bytes_(push_bytes),
      promises_(programs_.size()) {
  for (std::promise<Bytes>& promise : promises_) caches_.push_back(promise.get_future());
  thread_ = std::jthread([this] {
    // The other runner and the engine take turns on one core, and each turn would wait for it.
    const std::size_t cores = core::core_count();
    core::share_out(
        programs_.size(), cores > 4 ? cores - 1 : cores,
        [&](std::size_t i, std::size_t) { promises_[i].set_value(cache_of(programs_[i])); });
  });
}

Bytes BackgroundBuilds::cache_of(const Program& program) const try {
  const auto cache = device_.createPipelineCache({});
  const Pipeline pipeline(device_, program, resources_, push_bytes_, {cache});
  const std::vector<std::uint8_t> data = cache.getData();
  return {data.begin(), data.end()};
} catch (const std::exception&) {
  return {};
}

std::vector<Bytes> BackgroundBuilds::take() {
  const auto is_ready = [](const std::future<Bytes>& cache) {
    return cache.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  std::vector<Bytes> taken;
  for (; !caches_.empty() && (taken.empty() || is_ready(caches_.front())); caches_.pop_front()) {
    taken.push_back(caches_.front().get());
  }
  return taken;
}

}  // namespace vkdyno::engine
