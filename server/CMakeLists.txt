find_package(Boost 1.88 CONFIG REQUIRED COMPONENTS url)
find_package(CURL 8 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)

vkdyno_library(server PUBLIC vkdyno_api vkdyno_engine
               PRIVATE Boost::url CURL::libcurl OpenSSL::SSL spdlog::spdlog)
