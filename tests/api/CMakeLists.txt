vkdyno_suite(vkdyno_api)
