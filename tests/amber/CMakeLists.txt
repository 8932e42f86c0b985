vkdyno_suite(vkdyno_engine)
target_sources(test-amber PRIVATE ../engine/support.cpp)
