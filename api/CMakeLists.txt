find_package(Boost 1.88 CONFIG REQUIRED COMPONENTS url)

vkdyno_library(api PUBLIC vkdyno_db PRIVATE vkdyno_web Boost::url)
