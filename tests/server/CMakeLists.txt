vkdyno_suite(vkdyno_server)
