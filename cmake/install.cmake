# `cmake --install`, and the tarball that `cpack` makes of it.
#
# The three programs stay together, since vkdyno looks for the other two beside itself. Libraries
# that are not the system's go to lib/vkdyno, so an install from the conda-forge environment runs
# wherever it is moved, and without that environment.

include(GNUInstallDirs)

set(programs vkdyno vkdyno-runner vkdyno-compiler)
install(TARGETS ${programs} RUNTIME DESTINATION bin)

# `vkdyno capture` looks for its layer here, and writes the manifest itself.
install(TARGETS vkdyno-capture LIBRARY DESTINATION lib/vkdyno)

find_program(PATCHELF patchelf)
install(CODE "set(programs \"${programs}\")
              set(built \"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\")
              set(strip \"${CMAKE_STRIP}\")
              set(patchelf \"${PATCHELF}\")")
install(SCRIPT "${CMAKE_CURRENT_LIST_DIR}/bundle.cmake")

# The completions ask the installed program, so they are the same for every build.
install(FILES cli/help/vkdyno.bash RENAME vkdyno
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES cli/help/vkdyno.zsh RENAME _vkdyno
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

# The program prints its own manual page. A cross-build's may not run here.
set(VKDYNO_HOST_PROGRAM "" CACHE FILEPATH "For a cross-build's manual page: a vkdyno that runs here")
set(printer ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:vkdyno>)
if(VKDYNO_HOST_PROGRAM)
  set(printer "${VKDYNO_HOST_PROGRAM}")
endif()
install(CODE "set(printer \"${printer}\")
              set(cross \"${CMAKE_CROSSCOMPILING}\")
              set(page \"${PROJECT_BINARY_DIR}/vkdyno.1\")")
install(SCRIPT "${CMAKE_CURRENT_LIST_DIR}/manual_page.cmake")
install(FILES "${PROJECT_BINARY_DIR}/vkdyno.1" DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)

install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "vkdyno-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
