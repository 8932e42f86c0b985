vkdyno_suite(vkdyno_stats)
