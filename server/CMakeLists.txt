find_package(Boost 1.88 CONFIG REQUIRED COMPONENTS url)
find_package(spdlog REQUIRED)

vkdyno_library(server PUBLIC vkdyno_api vkdyno_engine PRIVATE Boost::url spdlog::spdlog)
