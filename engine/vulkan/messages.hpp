#pragma once

#include <mutex>
#include <string>

#include "engine/vulkan/api.hpp"

namespace vkdyno::engine {

/// Listens to the loader, and to the validation layer where the environment has turned it on.
class Messages {
 public:
  /// The settings of a messenger that reports to this object.
  vk::DebugUtilsMessengerCreateInfoEXT messenger();

  /// Throws `failed` if the validation layer has objected to anything so far.
  void require_valid();

  /// The errors that the loader and the drivers have logged.
  std::string errors();

 private:
  std::mutex mutex_;
  std::string objection_;
  std::string errors_;
};

}  // namespace vkdyno::engine
