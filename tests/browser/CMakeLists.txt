find_program(NODE node REQUIRED)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.test.mjs)
foreach(suite IN LISTS suites)
  string(REPLACE ".test.mjs" "" name "${suite}")
  add_test(NAME browser/${name}
           COMMAND ${test_launcher} "${NODE}" "${CMAKE_CURRENT_SOURCE_DIR}/${suite}")
  set_tests_properties(browser/${name} PROPERTIES
    TIMEOUT 600
    ENVIRONMENT "VKDYNO=$<TARGET_FILE:vkdyno>;VK_DRIVER_FILES=${VKDYNO_LAVAPIPE}")
endforeach()
