find_package(PkgConfig REQUIRED)
pkg_check_modules(FUSE REQUIRED IMPORTED_TARGET fuse3)

# The disk has to keep time, so it is optimised and unsanitised in every kind of build.
add_executable(lab_disk server/main.cpp server/awake.cpp server/drive.cpp server/medium.cpp
               server/store.cpp)
target_compile_options(lab_disk PRIVATE -O2 -fno-sanitize=all)
target_link_options(lab_disk PRIVATE -fno-sanitize=all)
target_link_libraries(lab_disk PRIVATE PkgConfig::FUSE Threads::Threads)

add_executable(faulty_volume faulty_volume.cpp)
target_link_libraries(faulty_volume PRIVATE PkgConfig::FUSE)

add_library(lab STATIC disk.cpp host.cpp model.cpp)
add_dependencies(lab lab_disk)

add_executable(lab_run run.cpp)
target_link_libraries(lab_run PRIVATE lab)

add_library(real_server STATIC real_server.cpp scan_server.cpp troubled_server.cpp)
target_link_libraries(real_server PUBLIC lab test_support)
target_compile_options(real_server PRIVATE -O0)

suite(lab_tests cases real_server)
add_dependencies(lab_tests lab_run faulty_volume)

