find_package(doctest 2.4 REQUIRED)

# Tests run on lavapipe alone, so that none of their faulty shaders can reach a real GPU.
find_file(VKDYNO_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
          PATH_SUFFIXES share/vulkan/icd.d)
if(NOT VKDYNO_LAVAPIPE)
  message(WARNING "Mesa's lavapipe is not installed; tests that need a device will fail.")
endif()

# Test code is not what is timed, and it builds three times as fast unoptimised.
add_library(vkdyno_test_settings INTERFACE)
target_compile_options(vkdyno_test_settings INTERFACE -O0)
target_compile_definitions(vkdyno_test_settings INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(vkdyno_test_settings INTERFACE doctest::doctest vkdyno_core)

vkdyno_library(test_support SOURCES support/*.cpp PRIVATE vkdyno_test_settings
               PRECOMPILE <doctest/doctest.h>)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "VKDYNO_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";VKDYNO_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")

set(test_seconds 600)
if(VKDYNO_SANITIZE)
  set(test_seconds 1800)
  set(test_launcher "${PROJECT_SOURCE_DIR}/tools/sanitized")
endif()

# vkdyno_suite(libs...)
#
# Builds the calling folder's .cpp files as test-FOLDER. Each NAME_test.cpp is the CTest test
# FOLDER/NAME.
function(vkdyno_suite)
  get_filename_component(folder "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
  add_executable(test-${folder} ${sources})
  target_link_libraries(test-${folder} PRIVATE vkdyno_test_support vkdyno_test_settings ${ARGN})
  target_precompile_headers(test-${folder} REUSE_FROM vkdyno_test_support)
  set_target_properties(test-${folder} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  set(environment "VK_DRIVER_FILES=${VKDYNO_LAVAPIPE}"
                  "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache")
  foreach(source IN LISTS sources)
    string(REGEX REPLACE "_test\\.cpp$" "" name "${source}")
    add_test(NAME ${folder}/${name}
             COMMAND ${test_launcher} $<TARGET_FILE:test-${folder}> "--source-file=*/${source}")
    # With a GPU lock of its own, a test does not wait for the others.
    set(locks "${CMAKE_CURRENT_BINARY_DIR}/locks/${name}")
    file(MAKE_DIRECTORY "${locks}")
    set_tests_properties(${folder}/${name} PROPERTIES
      TIMEOUT ${test_seconds}
      SKIP_REGULAR_EXPRESSION "test cases: +0 [|]"
      ENVIRONMENT "${environment};VKDYNO_LOCK_DIR=${locks}")
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory("${folder}")
endforeach()
