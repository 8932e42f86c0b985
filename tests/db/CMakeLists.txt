vkdyno_suite(vkdyno_db)
