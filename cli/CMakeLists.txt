find_package(Boost 1.88 CONFIG REQUIRED COMPONENTS filesystem process)
find_package(CLI11 2.4 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
vkdyno_library(cli SOURCES ${sources} PUBLIC vkdyno_server
               PRIVATE Boost::filesystem Boost::process CLI11::CLI11)
# These two spend their time in libraries that are slow to optimise, and run once.
set_source_files_properties(options.cpp process.cpp PROPERTIES
                            COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

add_executable(vkdyno main.cpp)
target_link_libraries(vkdyno PRIVATE vkdyno_cli)
