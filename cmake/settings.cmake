# Compiler and linker settings that hold for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include_directories("${PROJECT_SOURCE_DIR}")
add_compile_definitions(_GLIBCXX_ASSERTIONS)

# The CPU references must round exactly as written, so the compiler may not fuse a*b+c.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off -fPIE
                    "$<$<BOOL:${VKDYNO_WERROR}>:-Werror>")
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Lets ccache reuse precompiled headers.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()

if(VKDYNO_SANITIZE)
  # Unoptimised, it builds several times as fast, and no faulty access is optimised away.
  add_compile_options(-fsanitize=${VKDYNO_SANITIZE} -fno-sanitize-recover=all -O0 -g1)
  add_link_options(-fsanitize=${VKDYNO_SANITIZE})
endif()

# RUNPATH rather than RPATH: a system driver must not find our copies of its libraries.
add_link_options(-pie LINKER:--enable-new-dtags LINKER:--as-needed)

find_package(Threads REQUIRED)
