find_program(NPM npm REQUIRED)

set(installed "${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json")
add_custom_command(
  OUTPUT "${installed}"
  COMMAND "${NPM}" ci --prefer-offline --loglevel=error
  DEPENDS package-lock.json
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  VERBATIM)

set(site "${CMAKE_CURRENT_BINARY_DIR}/site")
set(files index.html assets/app.js assets/app.css assets/icon.svg)
list(TRANSFORM files PREPEND "${site}/")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.ts src/*.tsx src/*.css public/*)
list(FILTER sources EXCLUDE REGEX "\\.d\\.ts$")
add_custom_command(
  OUTPUT ${files}
  COMMAND node_modules/.bin/vite build --outDir "${site}" --emptyOutDir --logLevel warn
  DEPENDS "${installed}" ${sources} index.html tsconfig.json vite.config.ts
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  VERBATIM)

add_library(vkdyno_web STATIC)
vkdyno_embed(vkdyno_web vkdyno::web::files "${site}" ${files})
