cmake_minimum_required(VERSION 3.22)
project(walprobe VERSION 1.1.0 LANGUAGES CXX
  DESCRIPTION "Tells whether a disk is safe and fast enough for PostgreSQL")

option(BUILD_TESTING "Build the tests and benchmarks" ON)
option(WALPROBE_STATIC "Link the walprobe binary statically" OFF)
option(WALPROBE_FUZZ "Build the fuzzers; tests/fuzz/run sets this and the flags" OFF)
option(WALPROBE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Designated initialisers leave out members on purpose, to take their defaults.
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers)
# Clang blames std::stable_sort for a call inside GCC 12's own library. GCC still checks our code.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
if(WALPROBE_WERROR)
  add_compile_options(-Werror)
endif()
add_compile_definitions(_FILE_OFFSET_BITS=64)
# The binary must not depend on where the checkout lies.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)

if(WALPROBE_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
  find_path(FMT_HEADERS fmt/format.h REQUIRED)
  add_library(static_fmt STATIC src/packaging/static_fmt.cpp)
  set(FMT static_fmt)
else()
  find_package(fmt REQUIRED)
  set(FMT fmt::fmt)
endif()
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(CLI11_HEADERS CLI/CLI.hpp REQUIRED)
find_path(BOOST_MATH_HEADERS boost/math/distributions/students_t.hpp REQUIRED)
find_path(UTF8_HEADERS utf8cpp/utf8.h REQUIRED)
find_library(AIO_LIBRARY aio REQUIRED NO_CACHE)
find_library(BLKID_LIBRARY blkid REQUIRED NO_CACHE)
find_library(XXHASH_LIBRARY xxhash REQUIRED NO_CACHE)

# Parsing the standard library is half of a file's time, so it is done once. Users of `name` must
# have its optimisation level. `./dev thorough` turns this off, and finds the includes that it hides.
function(precompiled name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:fmt::fmt>)
  target_precompile_headers(${name} PRIVATE <algorithm> <array> <atomic> <chrono> <cmath> <deque>
    <functional> <map> <memory> <mutex> <numeric> <optional> <set> <span> <string> <thread> <variant>
    <vector> <fmt/format.h> ${ARGN})
endfunction()
# Unless told this, ccache gives up on a file that uses a precompiled header. In its depend mode, a
# miss costs no extra run of the preprocessor.
if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "ccache$")
  list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1)
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-deps>
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
precompiled(common_headers)

# Each spends its time in a library's templates, and should not do so again when a neighbour changes.
set_source_files_properties(src/cli/parser.cpp src/stats/interval.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# One library per folder. A layer links only what it names, so the linker holds the layering.
function(layer name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  target_precompile_headers(${name} REUSE_FROM common_headers)
endfunction()

include(src/packaging/version.cmake)
layer(base src/base version ${FMT} ${XXHASH_LIBRARY})
layer(stats src/stats base)
layer(os src/os base Threads::Threads ${AIO_LIBRARY} ${BLKID_LIBRARY})
layer(device src/device os stats)
layer(wal src/wal device)
layer(checkpoint src/checkpoint wal)
layer(recovery src/recovery checkpoint)
layer(experiment src/experiment os stats)
layer(database src/database checkpoint experiment)
layer(workload src/workload database)
layer(postgres src/postgres experiment checkpoint)
layer(model reports/model recovery workload)
layer(json reports/json model nlohmann_json::nlohmann_json)
layer(advice reports/advice model)
layer(formats reports/formats json)
layer(importer reports/import model postgres)
layer(probes probes model postgres)

# Sanitizer builds are unoptimised, to compile quickly. These libraries would then take minutes to run.
function(optimised_when_sanitized)
  if(CMAKE_BUILD_TYPE STREQUAL None)
    foreach(name ${ARGN})
      target_compile_options(${name} PRIVATE -O2)
      set_target_properties(${name} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
    endforeach()
  endif()
endfunction()
optimised_when_sanitized(base stats database)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_library(cli OBJECT ${cli_sources})
target_link_libraries(cli PUBLIC probes advice formats importer)
target_precompile_headers(cli REUSE_FROM common_headers)
add_executable(walprobe)
target_link_libraries(walprobe PRIVATE cli)
if(WALPROBE_STATIC)
  target_link_options(walprobe PRIVATE -static)
endif()

include(src/packaging/packaging.cmake OPTIONAL)

if(WALPROBE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
