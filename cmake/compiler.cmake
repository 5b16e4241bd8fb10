# The flags that all of roomcut's own code is built with, as the target roomcut_flags.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(roomcut_flags INTERFACE)
target_include_directories(roomcut_flags INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
# A fused multiply-add rounds once, so contraction would make labels depend on the device. gcc
# vectorises sqrt and floor only when they need not set errno or trap.
target_compile_options(roomcut_flags INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off;-fno-math-errno;-fno-trapping-math>")

# For code that has no loop over points. At -O1, gcc would keep the empty loops that make and destroy a Buffer.
set(ROOMCUT_QUICK_TO_COMPILE -Os)
