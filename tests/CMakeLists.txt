find_package(Catch2 REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)

add_library(catch_main STATIC catch_main.cpp)
target_link_libraries(catch_main PUBLIC Catch2::Catch2)
target_compile_options(catch_main PRIVATE -O0)
layer(test_support support catch_main probes advice formats importer)
target_compile_definitions(test_support PRIVATE WALPROBE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
optimised_when_sanitized(test_support)
add_subdirectory(shims)
# No library can be preloaded into a static binary, so the tests that do that get this one.
add_executable(walprobe_dynamic)
# The shared libaio comes first, so that io_submit is not taken from the archive.
target_link_libraries(walprobe_dynamic PRIVATE -Wl,--no-as-needed aio cli)

# Optimising Catch2's macros takes far longer than running them.
precompiled(test_headers <filesystem> <tests/support/catch.hpp>)
target_link_libraries(test_headers PRIVATE Catch2::Catch2)
target_compile_options(test_headers PRIVATE -O0)

function(suite name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_support ${ARGN})
  if(NOT name STREQUAL unit_tests)
    add_dependencies(${name} walprobe walprobe_dynamic)
  endif()
  if(name MATCHES "_tests$")
    target_compile_options(${name} PRIVATE -O0)
    target_precompile_headers(${name} REUSE_FROM test_headers)
    add_test(NAME ${name} COMMAND ${name})
  else()
    target_precompile_headers(${name} REUSE_FROM common_headers)
  endif()
endfunction()

suite(unit_tests unit ${RAPIDCHECK})
# For ThreadSanitizer, which then need not build the rest.
add_executable(thread_tests EXCLUDE_FROM_ALL unit/database/database_test.cpp
               unit/experiment/experiment_test.cpp unit/probes/watch/watch_threads_test.cpp
               unit/recovery/crash_test.cpp unit/recovery/powercut_test.cpp
               unit/wal/rotation/timed_store_test.cpp unit/wal/wal_test.cpp
               support/crash_trial.cpp support/fake_disk.cpp support/simulated_clock.cpp
               ../probes/watch/record.cpp ../probes/watch/watch.cpp ../probes/watch/counter_sampler.cpp)
target_link_libraries(thread_tests PRIVATE catch_main json experiment ${RAPIDCHECK})
target_compile_options(thread_tests PRIVATE -O0)
target_compile_definitions(thread_tests PRIVATE WALPROBE_OVERLAP_SIMULATED_THREADS)
target_precompile_headers(thread_tests REUSE_FROM test_headers)
suite(cli_tests cli)
add_subdirectory(lab)
suite(benchmarks bench real_server)
