# The harness reports by throwing, not through doctest, so that vkdyno-bench can use it too.
vkdyno_library(harness SOURCES harness/*.cpp PUBLIC vkdyno_cli vkdyno_test_support)
target_compile_options(vkdyno_harness PRIVATE -O0)
add_dependencies(vkdyno_harness vkdyno)

vkdyno_suite(vkdyno_harness)
