// Preprocesses without error when the system's packages can build vkdyno. Read by ./dev.
#pragma once

#include <version>

#include <boost/version.hpp>
#include <glslang/build_info.h>
#include <vulkan/vulkan_core.h>

#if __cpp_lib_chrono < 201907L || BOOST_VERSION < 108800 || GLSLANG_VERSION_MAJOR < 15 || \
    !defined(VK_VERSION_1_4)
#error "a package is too old"
#endif

#if !__has_include(<CLI/CLI.hpp>) || !__has_include(<SQLiteCpp/SQLiteCpp.h>) ||   \
    !__has_include(<curl/curl.h>) || !__has_include(<png.h>) || !__has_include(<doctest/doctest.h>) ||       \
    !__has_include(<nlohmann/json.hpp>) || !__has_include(<openssl/evp.h>) ||     \
    !__has_include(<spdlog/spdlog.h>) || !__has_include(<spirv-tools/libspirv.h>) || \
    !(__has_include(<vk_mem_alloc.h>) || __has_include(<vma/vk_mem_alloc.h>))
#error "a package is missing"
#endif
