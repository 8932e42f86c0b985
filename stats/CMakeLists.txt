find_package(Boost 1.88 CONFIG REQUIRED)

vkdyno_library(stats PUBLIC vkdyno_core PRIVATE Boost::headers)
