# The half of the device that has no kernels. It leaves the runtime to be linked by its user, so
# that tests can put a simulated one behind it.
add_library(roomcut_cuda_queue STATIC
  berth.cpp blas.cpp blocks.cpp gpus.cpp launches.cpp queue.cpp runtime.cpp stage_timer.cpp transfers.cpp)
target_include_directories(roomcut_cuda_queue SYSTEM PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(roomcut_cuda_queue PRIVATE roomcut_flags ${CMAKE_DL_LIBS})

# Tells list_gpus which GPUs the build has code for. "90" is both machine code and PTX.
function(define_architectures name without_suffix)
  set(architectures ${CMAKE_CUDA_ARCHITECTURES})
  list(FILTER architectures EXCLUDE REGEX ${without_suffix})
  list(TRANSFORM architectures REPLACE "[^0-9]" "")
  list(JOIN architectures "," architectures)
  set_property(SOURCE gpus.cpp APPEND PROPERTY COMPILE_DEFINITIONS "${name}=${architectures}")
endfunction()
define_architectures(ROOMCUT_MACHINE_CODE -virtual)
define_architectures(ROOMCUT_PTX -real)

add_library(roomcut_cuda_device STATIC primitives.cu)
set_target_properties(roomcut_cuda_device PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(roomcut_cuda_device PUBLIC roomcut_cuda_queue PRIVATE roomcut_flags)
roomcut_add_stages(cuda)

# Local memory and spills fail the build that is tested. Another release of ptxas, or another GPU, may assign
# registers otherwise, which is no reason to refuse someone's build.
if(CMAKE_CUDA_ARCHITECTURES STREQUAL "90-real;75-virtual" AND CMAKE_CUDA_COMPILER_VERSION MATCHES "^13\\.0\\."
   AND CMAKE_BUILD_TYPE STREQUAL "Release")
  target_compile_options(roomcut_cuda_stages PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error>")
endif()
