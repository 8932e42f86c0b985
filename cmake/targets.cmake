# Helpers that keep each folder's CMakeLists.txt to its dependencies.

# The standard headers, parsed once for all targets. It makes a typical file five times cheaper.
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/precompiled.cpp" CONTENT "")
add_library(vkdyno_precompiled OBJECT "${PROJECT_BINARY_DIR}/precompiled.cpp")
target_precompile_headers(vkdyno_precompiled PRIVATE "${CMAKE_CURRENT_LIST_DIR}/precompiled.hpp")

# vkdyno_library(NAME [SOURCES globs...] [PUBLIC libs...] [PRIVATE libs...] [PRECOMPILE headers...])
#
# Defines the static library vkdyno_NAME, by default from every .cpp file below this folder.
# PRECOMPILE names heavy headers that most of the library's files include.
function(vkdyno_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE;PRECOMPILE")
  if(arg_SOURCES)
    file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  else()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(vkdyno_${name} STATIC ${sources})
  target_link_libraries(vkdyno_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_PRECOMPILE)
    target_precompile_headers(vkdyno_${name} PRIVATE
                              "${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp" ${arg_PRECOMPILE})
  else()
    target_precompile_headers(vkdyno_${name} REUSE_FROM vkdyno_precompiled)
  endif()
endfunction()

# vkdyno_embed(TARGET FUNCTION ROOT files...)
#
# Compiles the files into TARGET, and defines `core::EmbeddedFiles FUNCTION()` to list them by their
# paths below ROOT. The caller declares that function in a header of its own.
function(vkdyno_embed target function root)
  string(MAKE_C_IDENTIFIER "${function}" stem)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${stem}.cpp")
  set(script "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DFUNCTION=${function}" "-DROOT=${root}" "-DFILES=${ARGN}"
            "-DOUTPUT=${output}" -P "${script}"
    DEPENDS ${ARGN} "${script}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()
