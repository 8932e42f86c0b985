#pragma once

#include <array>
#include <deque>
#include <set>
#include <string>
#include <vector>

#include "engine/vulkan/api.hpp"

namespace vkdyno::engine {

/// The newest Vulkan version that we ask for.
inline constexpr std::uint32_t newest_vulkan = VK_API_VERSION_1_3;

/// Every feature and extension of a device that compute shaders can use. All are enabled, whatever
/// the job, so that no result depends on what else is measured. Robust access stays off, because
/// it changes the code that drivers generate.
class Features {
 public:
  explicit Features(const vk::raii::PhysicalDevice& device);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  const std::set<std::string>& names() const { return names_; }
  const std::set<std::string>& offered() const { return offered_; }
  bool offers(const std::string& extension) const { return offered_.contains(extension); }

  /// For VkDeviceCreateInfo.
  const void* chain() const { return &core_; }
  const std::vector<const char*>& extensions() const { return extensions_; }

 private:
  /// The layout that all of Vulkan's feature structures share.
  struct Structure {
    VkStructureType type;
    void* next;
    std::array<VkBool32, 20> flags;
  };

  void keep_core_features();

  VkPhysicalDeviceFeatures2 core_{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  std::deque<Structure> structures_;
  std::vector<const char*> extensions_;
  std::set<std::string> offered_;
  std::set<std::string> names_;
};

}  // namespace vkdyno::engine
