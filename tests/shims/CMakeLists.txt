# These run in front of, or inside, programs of any build, so they are never sanitised.
add_compile_options(-fno-sanitize=all -U_FORTIFY_SOURCE)
add_link_options(-fno-sanitize=all)

add_executable(filter_call filter_call.cpp)
add_library(preload_shim MODULE preload.cpp)
set_target_properties(preload_shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(test_support filter_call preload_shim)
