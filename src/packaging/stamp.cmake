# cmake -DSOURCE=... -DOUTPUT=... -DVERSION=... -DMAINTAINER=... -P stamp.cmake
# Writes the files that name the commit. Every build runs this, and a file changes only if its text does.
set(COMMIT "")
if(EXISTS ${SOURCE}/.git)
  # Git refuses another user's checkout, as under sudo, unless told that it is safe.
  set(git git -c safe.directory=${SOURCE} -C ${SOURCE})
  execute_process(COMMAND ${git} describe --always --dirty --abbrev=12 --exclude=*
    OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${git} log -1 --format=%ct
    OUTPUT_VARIABLE committed OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

# The packages are dated by the commit, so that one commit always gives the same bytes.
if(committed AND NOT DEFINED ENV{SOURCE_DATE_EPOCH})
  set(ENV{SOURCE_DATE_EPOCH} ${committed})
endif()
string(TIMESTAMP DATE "%a, %d %b %Y %H:%M:%S +0000" UTC)

configure_file(${CMAKE_CURRENT_LIST_DIR}/version.cpp.in ${OUTPUT}/version.cpp @ONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/changelog.in ${OUTPUT}/changelog @ONLY)
