# These run in front of, or inside, programs of any build, so they are never sanitised.
add_compile_options(-fno-sanitize=all -U_FORTIFY_SOURCE)
add_link_options(-fno-sanitize=all)

add_executable(filter_call filter_call.cpp)
add_dependencies(test_support filter_call)
foreach(shim preload faults slower_syncs)
  add_library(${shim}_shim MODULE ${shim}.cpp)
  set_target_properties(${shim}_shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(test_support ${shim}_shim)
endforeach()
