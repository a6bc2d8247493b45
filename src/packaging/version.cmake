# The library `version` has only `this_tool`, so that a new commit recompiles nothing else.
set(WALPROBE_MAINTAINER "walprobe project <walprobe@packages.invalid>" CACHE STRING
  "The Maintainer field of the .deb. The default address reaches nobody.")
set(generated ${PROJECT_BINARY_DIR}/packaging)

set(stamp ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${generated}
  -DVERSION=${PROJECT_VERSION} -DMAINTAINER=${WALPROBE_MAINTAINER}
  -P ${CMAKE_CURRENT_LIST_DIR}/stamp.cmake)
# clang-tidy reads a build that is configured and never run.
execute_process(COMMAND ${stamp} COMMAND_ERROR_IS_FATAL ANY)
add_custom_target(stamp COMMAND ${stamp} BYPRODUCTS ${generated}/version.cpp ${generated}/changelog VERBATIM)
add_library(version STATIC ${generated}/version.cpp)
