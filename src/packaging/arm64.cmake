# Cross-compiles for arm64. `./dev package` unpacks the libraries into the build directory.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_LIBRARY_PATH ${CMAKE_BINARY_DIR}/libraries/usr/lib/aarch64-linux-gnu)
