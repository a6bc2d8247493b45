# `cmake --install`, and the packages that CPack makes of the same files.
include(GNUInstallDirs)

set(packaging ${CMAKE_CURRENT_LIST_DIR})

# Debian wants both compressed, with no time stamp.
find_program(GZIP gzip REQUIRED)
function(compress source name)
  add_custom_command(OUTPUT ${generated}/${name}.gz DEPENDS ${source}
    COMMAND ${GZIP} -9 --no-name --stdout ${source} > ${generated}/${name}.gz VERBATIM)
endfunction()
compress(${generated}/changelog changelog)
compress(${PROJECT_SOURCE_DIR}/docs/walprobe.1 walprobe.1)
add_custom_target(manuals ALL DEPENDS ${generated}/changelog.gz ${generated}/walprobe.1.gz)

install(TARGETS walprobe)
install(FILES ${generated}/walprobe.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${packaging}/completion.bash RENAME walprobe
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md ${packaging}/copyright ${generated}/changelog.gz
  DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN walprobe.1 EXCLUDE)

set(CPACK_PACKAGE_CONTACT ${WALPROBE_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "tells whether a disk is safe and fast enough for PostgreSQL")
set(CPACK_PACKAGE_DESCRIPTION
  "walprobe tells a PostgreSQL admin whether a disk is safe and fast enough, what
to set, what to buy, and whether the disk is why a server is slow. It tests the
disk with a small database that makes the same system calls as the server.")
set(CPACK_PACKAGE_FILE_NAME walprobe-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_LICENSE "No licence yet")
# This replaces rpm's own stripping, which CPack has done with the right architecture's tool. rpm only
# lowers a file's time to that of the commit, so each is first made new.
set(CPACK_RPM_SPEC_INSTALL_POST "find %{buildroot} -exec touch {} +")
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _buildhost localhost
%define use_source_date_epoch_as_buildtime 1
%define clamp_mtime_to_source_date_epoch 1
%define _build_id_links none")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
  /usr/share/man /usr/share/man/man1 /usr/share/bash-completion /usr/share/bash-completion/completions)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "fio, postgresql")
if(WALPROBE_STATIC)
  # package.sh gathers them.
  install(DIRECTORY ${generated}/notices DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
  install(FILES ${packaging}/lintian-overrides RENAME walprobe
    DESTINATION ${CMAKE_INSTALL_DATADIR}/lintian/overrides)
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
include(CPack)
