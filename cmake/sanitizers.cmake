# Builds roomcut's own code with the sanitizers that ROOMCUT_SANITIZE names. `make sanitize` runs the tests so.

set(ROOMCUT_SANITIZE "" CACHE STRING "Sanitizers: address (with undefined behaviour), thread, or none if empty")
if(ROOMCUT_SANITIZE STREQUAL "address")
  set(sanitizer_flags -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
elseif(ROOMCUT_SANITIZE STREQUAL "thread")
  set(sanitizer_flags -fsanitize=thread)
elseif(ROOMCUT_SANITIZE)
  message(FATAL_ERROR "ROOMCUT_SANITIZE is '${ROOMCUT_SANITIZE}'; use address or thread")
else()
  return()
endif()

# -Og compiles the checks soonest without making the tests crawl.
target_compile_options(roomcut_flags INTERFACE ${sanitizer_flags} -Og -g1)
target_compile_definitions(roomcut_flags INTERFACE _GLIBCXX_ASSERTIONS)
target_link_options(roomcut_flags INTERFACE ${sanitizer_flags})
