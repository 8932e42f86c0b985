#include "engine/vulkan/device.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "engine/vulkan/background_builds.hpp"
#include "engine/vulkan/calibration.hpp"
#include "engine/vulkan/features.hpp"
#include "engine/vulkan/identity.hpp"
#include "engine/vulkan/limits.hpp"
#include "engine/vulkan/pipeline.hpp"
#include "engine/vulkan/statistics.hpp"
#include "engine/vulkan/uploads.hpp"

namespace vkdyno::engine {
namespace {

using Stage = vk::PipelineStageFlagBits;

vk::raii::Device create_device(const vk::raii::PhysicalDevice& physical, std::uint32_t family) {
  const Features features(physical);
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue{
      .queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &priority};
  return physical.createDevice({.pNext = features.chain(),
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = count_of(features.extensions()),
                                .ppEnabledExtensionNames = features.extensions().data()});
}

std::uint64_t budget_for_file_copies(const core::Device& device) {
  const auto quarter = static_cast<std::uint64_t>(device.memory_bytes / 4);
  // The others share the host's memory, of which a container may allow far less than they state.
  constexpr std::uint64_t most_shared = 256U << 20U;
  return device.type == core::DeviceType::discrete ? quarter : std::min(quarter, most_shared);
}

struct Loaded : Resources {
  std::vector<Pipeline> pipelines;

  vk::Buffer buffer(const Range& range) const { return buffers.at(range.buffer)->handle(); }

  BarrierScope scope_of(const GpuCommand& command) const {
    using Access = vk::AccessFlagBits;
    const auto* dispatch = std::get_if<Dispatch>(&command);
    if (dispatch == nullptr) {
      return {Stage::eTransfer, Access::eTransferWrite,
              Access::eTransferRead | Access::eTransferWrite};
    }
    BarrierScope scope{Stage::eComputeShader, Access::eShaderWrite,
                       Access::eShaderRead | Access::eShaderWrite};
    if (pipelines.at(dispatch->program).reads_uniforms()) scope.accesses |= Access::eUniformRead;
    if (dispatch->indirect) {
      scope.stages |= Stage::eDrawIndirect;
      scope.accesses |= Access::eIndirectCommandRead;
    }
    return scope;
  }
};

class Device final : public Gpu {
 public:
  Device(const vk::raii::Instance& instance, const vk::raii::PhysicalDevice& physical,
         DeviceInfo info, Messages& messages)
      : info_(std::move(info)),
        messages_(messages),
        physical_(physical),
        family_(*timed_compute_family(physical)),
        device_(create_device(physical, family_)),
        allocator_(make_allocator(instance, physical, device_, has_addresses())),
        queue_(device_, family_, allocator_, info_, messages),
        commands_(queue_.commands()),
        uploads_(queue_, allocator_, budget_for_file_copies(info_.device)),
        cache_(device_.createPipelineCache({})) {
    info_.device.driver->build = driver_fingerprint(physical, device_);
  }

  const DeviceInfo& info() const override { return info_; }

  WorkloadId load(const Workload& workload) override {
    Loaded& loaded = load_resources(workload);
    loaded.pipelines = core::in_parallel(workload.programs.size(), [&](std::size_t i) {
      return Pipeline(device_, workload.programs[i], loaded, info_.max_push_bytes, {cache_});
    });
    messages_.require_valid();
    return last_id_;
  }

  Build build(const BuildRequest& request) override {
    const Loaded& loaded = load_resources(request.workload);
    Build build;
    if (Build ignored; !warm_up_) {
      add_build({.dispatch = true}, request.warm_up, loaded, ignored);
      warm_up_.emplace(device_, request.warm_up, loaded, info_.max_push_bytes);
    }
    for (const Program& program : request.workload.programs) {
      add_build(request, program, loaded, build);
    }
    unload(last_id_);
    return build;
  }

  Bytes compiled() override {
    const std::vector<std::uint8_t> data = cache_.getData();
    if (data.size() <= std::exchange(known_cache_bytes_, data.size())) return {};
    return {data.begin(), data.end()};
  }

  void reuse(const std::vector<Bytes>& caches) override {
    std::size_t bytes = 0;
    for (const Bytes& data : caches) {
      cache_.merge(*device_.createPipelineCache(
          {.initialDataSize = data.size(), .pInitialData = data.data()}));
      bytes += data.size();
    }
    if (last_id_ == 0 && caches.size() == 1) known_cache_bytes_ = bytes;
  }

  void clear_cache() override {
    cache_ = device_.createPipelineCache({});
    known_cache_bytes_ = 0;
  }

  void precompile(const Workload& workload) override {
    require_within_limits(physical_, workload);
    background_.emplace(device_, workload.programs, allocate(workload), info_.max_push_bytes);
  }

  std::vector<Bytes> precompiled() override { return background_.value().take(); }

  void unload(WorkloadId id) override {
    loaded_.erase(id);
    messages_.require_valid();
  }

  Timing submit(const Batch& batch) override {
    const auto count =
        2 * static_cast<std::uint32_t>(std::ranges::count(batch, true, &Span::timed));
    if (count > query_capacity_) {
      query_capacity_ = std::max(count, 256U);
      queries_ = device_.createQueryPool(
          {.queryType = vk::QueryType::eTimestamp, .queryCount = query_capacity_});
    }
    Timing timing;
    const auto reset_queries = [&] {
      if (count > 0) commands_.resetQueryPool(queries_, 0, count);
    };
    const auto record_batch = [&] {
      std::uint32_t query = 0;
      BarrierScope last = every_command;
      for (const Span& span : batch) record(span, query, last);
    };
    if (batch.size() == 1 && batch.front().bare) {
      if (count > 0) queue_.execute(reset_queries);
      timing.host = queue_.submit_and_wait(record_batch, batch.front().polled);
      if (count > 0) {
        timing.submitted = tick_at(device_, info_, queue_.last_submitted_at());
      }
      // Its receipt follows by itself.
      queue_.execute([] {});
    } else {
      timing.host = queue_.execute([&] {
        reset_queries();
        record_batch();
      });
    }
    if (count == 0) return timing;
    constexpr std::size_t stride = sizeof(std::uint64_t);
    auto [result, ticks] = queries_.getResults<std::uint64_t>(0, count, count * stride, stride,
                                                              vk::QueryResultFlagBits::e64);
    if (result != vk::Result::eSuccess) {
      throw core::Error(core::ErrorKind::failed, "the device did not write its timestamps");
    }
    timing.ticks = std::move(ticks);
    return timing;
  }

  Bytes read(WorkloadId id, const std::vector<Range>& ranges) override {
    std::map<std::uint32_t, std::vector<vk::BufferCopy>> copies;
    std::uint64_t size = 0;
    for (const Range& range : ranges) {
      if (range.size > 0) copies[range.buffer].push_back({range.offset, size, range.size});
      size += range.size;
    }
    if (size == 0) return {};
    const DeviceBuffer staging(allocator_, size, Memory::host);
    queue_.execute([&] {
      queue_.barrier();
      for (const auto& [buffer, regions] : copies) {
        commands_.copyBuffer(loaded_.at(id).buffer({buffer}), staging.handle(), regions);
      }
    });
    return staging.read(size);
  }

 private:
  bool has_addresses() const { return info_.features.contains("bufferDeviceAddress"); }

  Bytes address_bytes(const Loaded& loaded, const Address& address) const {
    return bytes_of(device_.getBufferAddress({.buffer = loaded.buffer({address.buffer})}) +
                    address.offset);
  }

  void write_addresses(const Workload& workload, const Loaded& loaded) {
    for (std::uint32_t i = 0; i < workload.buffers.size(); ++i) {
      const Buffer& buffer = workload.buffers[i];
      if (buffer.addresses.empty() || buffer.borrowed) continue;
      queue_.execute([&] {
        for (const Address& address : buffer.addresses) {
          commands_.updateBuffer<char>(loaded.buffer({i}), address.at,
                                       address_bytes(loaded, address));
        }
      });
    }
  }

  void bind(const Loaded& loaded, const Dispatch& dispatch) {
    Bytes push = dispatch.push;
    for (const Address& address : dispatch.addresses) {
      push.replace(address.at, sizeof(vk::DeviceAddress), address_bytes(loaded, address));
    }
    loaded.pipelines.at(dispatch.program).bind(commands_, push);
  }

  Loaded& load_resources(const Workload& workload) {
    require_within_limits(physical_, workload);
    std::uint64_t bytes = 0;
    for (const Buffer& buffer : workload.buffers) bytes += buffer.borrowed ? 0 : buffer.size;
    uploads_.make_room(bytes);
    Loaded loaded;
    try {
      loaded = allocate(workload);
    } catch (const OutOfMemory&) {
      if (!uploads_.drop_copies()) throw;
      loaded = allocate(workload);
    }
    for (std::size_t i = 0; i < workload.buffers.size(); ++i) {
      if (!workload.buffers[i].borrowed) uploads_.fill(*loaded.buffers[i], workload.buffers[i]);
    }
    write_addresses(workload, loaded);
    if (!loaded.images.empty()) {
      queue_.execute([&] {
        for (const DeviceImage& image : loaded.images) image.clear(commands_);
      });
    }
    return loaded_[++last_id_] = std::move(loaded);
  }

  Loaded allocate(const Workload& workload) const {
    Loaded loaded;
    for (const Buffer& buffer : workload.buffers) {
      if (const auto& lent = buffer.borrowed) {
        loaded.buffers.push_back(loaded_.at(lent->workload).buffers.at(lent->buffer));
        continue;
      }
      loaded.buffers.push_back(
          std::make_shared<DeviceBuffer>(allocator_, buffer.size, buffer.memory, has_addresses()));
    }
    for (std::uint32_t i = 0; i < workload.images.size(); ++i) {
      loaded.images.emplace_back(allocator_, workload.images[i], image_usage(workload, i));
    }
    for (const ImageSampler& sampler : workload.samplers) {
      loaded.samplers.push_back(create_sampler(device_, sampler));
    }
    return loaded;
  }

  void add_build(const BuildRequest& request, const Program& program, const Loaded& loaded,
                 Build& build) {
    const auto create = [&](const Creation& creation) {
      return Pipeline(device_, program, loaded, info_.max_push_bytes, creation);
    };
    // Without a cache of ours, Mesa would keep every shader in one of its own until the device
    // ends.
    const auto cache = device_.createPipelineCache({});
    if (request.statistics) {
      using Flag = vk::PipelineCreateFlagBits;
      vk::PipelineCreateFlags flags = Flag::eCaptureStatisticsKHR;
      if (request.disassembly) flags |= Flag::eCaptureInternalRepresentationsKHR;
      const Pipeline pipeline = create({cache, flags});
      if (request.disassembly) build.disassembly += disassembly_of(device_, pipeline.handle());
      std::ranges::move(statistics_of(device_, pipeline.handle()),
                        std::back_inserter(build.statistics));
      return;
    }
    vk::PipelineCreationFeedback feedback;
    const bool has_feedback = info_.features.contains("VK_EXT_pipeline_creation_feedback");
    const Pipeline first = create({cache, {}, has_feedback ? &feedback : nullptr});
    build.creation += first.creation_time();
    using enum vk::PipelineCreationFeedbackFlagBits;
    build.cache_hit |= (feedback.flags & eValid) && (feedback.flags & eApplicationPipelineCacheHit);
    if (request.dispatch) {
      const auto dispatch = [&] {
        return queue_.execute([&] {
          first.bind(commands_, Bytes(info_.max_push_bytes, '\0'));
          commands_.dispatch(0, 0, 0);
        });
      };
      const core::Seconds cold = dispatch();
      build.first_dispatch += std::max(cold - dispatch(), core::Seconds());
    }
    build.cached += create({cache}).creation_time();
  }

  /// `last` is the scope of the command that was recorded last.
  void record(const Span& span, std::uint32_t& query, BarrierScope& last) {
    const Loaded& loaded = loaded_.at(span.workload);
    const auto stamp = [&](Stage stage = Stage::eBottomOfPipe) {
      if (span.timed) commands_.writeTimestamp(stage, queries_, query++);
    };
    if (span.bare || span.steps.empty())
      stamp(span.bare ? Stage::eTopOfPipe : Stage::eBottomOfPipe);
    for (const GpuCommand& step : span.steps) {
      if (const auto* dispatch = std::get_if<Dispatch>(&step)) bind(loaded, *dispatch);
      const bool first = &step == &span.steps.front();
      const BarrierScope own = span.narrow_barriers ? loaded.scope_of(step) : every_command;
      const BarrierScope before = std::exchange(last, own);
      if (span.narrow_barriers && !(first && span.timed)) {
        queue_.barrier(before, own);
      } else if (!first || !span.bare) {
        // Every submission ends with a barrier, which stands in for a bare span's first.
        queue_.barrier();
      }
      if (first && !span.bare) stamp();
      std::visit([&](const auto& held) { record(loaded, held); }, step);
    }
    stamp();
  }

  void record(const Loaded& loaded, const Dispatch& dispatch) {
    if (dispatch.indirect) {
      commands_.dispatchIndirect(loaded.buffer(*dispatch.indirect), dispatch.indirect->offset);
    } else {
      commands_.dispatch(dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
    }
  }
  void record(const Loaded& loaded, const Fill& fill) {
    commands_.fillBuffer(loaded.buffer(fill.range), fill.range.offset, fill.range.size, fill.word);
  }
  void record(const Loaded& loaded, const Copy& copy) {
    commands_.copyBuffer(loaded.buffer(copy.from), loaded.buffer(copy.to),
                         vk::BufferCopy{copy.from.offset, copy.to.offset, copy.from.size});
  }
  void record(const Loaded& loaded, const CopyToImage& copy) {
    const DeviceImage& image = loaded.images.at(copy.to.image);
    commands_.copyBufferToImage(loaded.buffer(copy.from), image.handle(), image_layout,
                                image.region(copy.to.mip, copy.from.offset));
  }
  void record(const Loaded& loaded, const CopyFromImage& copy) {
    const DeviceImage& image = loaded.images.at(copy.from.image);
    commands_.copyImageToBuffer(image.handle(), image_layout, loaded.buffer(copy.to),
                                image.region(copy.from.mip, copy.to.offset));
  }

  DeviceInfo info_;
  Messages& messages_;
  vk::raii::PhysicalDevice physical_;
  std::uint32_t family_;
  std::uint32_t query_capacity_ = 0;
  WorkloadId last_id_ = 0;
  std::size_t known_cache_bytes_ = 0;
  vk::raii::Device device_;
  Allocator allocator_;
  Queue queue_;
  const vk::raii::CommandBuffer& commands_;
  Uploads uploads_;
  vk::raii::PipelineCache cache_;
  vk::raii::QueryPool queries_{nullptr};
  std::map<WorkloadId, Loaded> loaded_;
  /// While it lives, RADV keeps its memory for shaders. Otherwise each build would allocate that
  /// anew, which adds to its time, and exhausts the no-op device of Mesa 26.1 after 500 builds.
  std::optional<Pipeline> warm_up_;
  std::optional<BackgroundBuilds> background_;
};

}  // namespace

std::unique_ptr<Gpu> open_device(const vk::raii::Instance& instance,
                                 const vk::raii::PhysicalDevice& physical, DeviceInfo info,
                                 Messages& messages) {
  return std::make_unique<Device>(instance, physical, std::move(info), messages);
}

}  // namespace vkdyno::engine
