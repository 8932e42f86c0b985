vkdyno_suite(vkdyno_core)
