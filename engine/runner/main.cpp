#include "engine/runner/service.hpp"
#include "engine/vulkan/platform.hpp"

int main(int argc, char** argv) {
  vkdyno::engine::serve_platform(argc, argv, [] { return vkdyno::engine::load_vulkan(); });
}
