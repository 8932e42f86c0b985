#define VMA_VULKAN_VERSION 1001000
#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
