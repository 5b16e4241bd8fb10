# Compiles one set of sources for one device: cpu, cuda or strict. kernels/core/device.hpp explains.

set(ROOMCUT_cpu_HEADER host/cpu/device.hpp)
set(ROOMCUT_cuda_HEADER cuda/device.cuh)
set(ROOMCUT_strict_HEADER tests/strict/device.hpp)
set(ROOMCUT_cpu_SUFFIX cpp)
set(ROOMCUT_cuda_SUFFIX cu)
set(ROOMCUT_strict_SUFFIX cpp)

# roomcut_sources_for(DEVICE TARGET SOURCE...) adds the sources to TARGET, compiled for DEVICE, and
# links it to that device's library, roomcut_DEVICE_device.
#
# nvcc takes five seconds over even an empty file, so a folder's sources go to it as one. They must not define a
# name twice, and since the strict device is built likewise, any build with tests finds out. A sanitized build
# saves time in the same way.
function(roomcut_sources_for device target)
  if(device STREQUAL "cpu" AND NOT ROOMCUT_SANITIZE)
    target_sources(${target} PRIVATE ${ARGN})
  else()
    set(folders "")
    foreach(source IN LISTS ARGN)
      cmake_path(ABSOLUTE_PATH source NORMALIZE)
      file(RELATIVE_PATH source ${PROJECT_SOURCE_DIR} ${source})
      cmake_path(GET source PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER ${folder} folder)
      list(APPEND folders ${folder})
      string(APPEND includes_of_${folder} "#include \"${source}\"\n")
    endforeach()
    list(REMOVE_DUPLICATES folders)
    foreach(folder IN LISTS folders)
      set(whole ${PROJECT_BINARY_DIR}/for_${device}/${target}/${folder}.${ROOMCUT_${device}_SUFFIX})
      file(CONFIGURE OUTPUT ${whole} CONTENT "${includes_of_${folder}}")
      target_sources(${target} PRIVATE ${whole})
      # clang-tidy reads these sources as the CPU's.
      set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endforeach()
  endif()
  target_compile_definitions(${target} PRIVATE
    ROOMCUT_TARGET=on_${device} ROOMCUT_DEVICE_HEADER="${ROOMCUT_${device}_HEADER}")
  target_link_libraries(${target} PRIVATE roomcut_flags roomcut_${device}_device)
endfunction()

# roomcut_add_stages(DEVICE) makes roomcut_DEVICE_stages: every stage and pipeline, for that device.
function(roomcut_add_stages device)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/kernels/*.cpp ${PROJECT_SOURCE_DIR}/host/pipelines/*.cpp)
  add_library(roomcut_${device}_stages STATIC)
  roomcut_sources_for(${device} roomcut_${device}_stages ${sources})
  target_link_libraries(roomcut_${device}_stages PRIVATE roomcut_base)
endfunction()
