# Run at install time: makes the programs and their bundled libraries refer only to each other.

cmake_policy(VERSION 3.25)

set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
file(GLOB files "${prefix}/${libraries}/*")
if(NOT files)
  return()
endif()
if(NOT patchelf)
  message(FATAL_ERROR "Installing with bundled libraries needs patchelf.")
endif()
list(TRANSFORM programs PREPEND "${prefix}/bin/")

function(patch)
  execute_process(COMMAND "${patchelf}" ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

foreach(file IN LISTS files programs)
  if(IS_SYMLINK "${file}")
    continue()
  endif()
  # conda-forge's SQLite has no soname, so what links to it holds its whole path.
  execute_process(COMMAND "${patchelf}" --print-needed "${file}" OUTPUT_VARIABLE needed)
  string(REGEX MATCHALL "/[^\n]+" paths "${needed}")
  foreach(path IN LISTS paths)
    get_filename_component(name "${path}" NAME)
    patch(--replace-needed "${path}" "${name}" "${file}")
  endforeach()
  # The compiler adds the environment's own folder. This also leaves RUNPATH in place of RPATH,
  # which the Vulkan loader would pass on to the driver.
  if(file IN_LIST programs)
    patch(--set-rpath "$ORIGIN/../${libraries}" "${file}")
  else()
    patch(--set-rpath "$ORIGIN" "${file}")
  endif()
endforeach()
