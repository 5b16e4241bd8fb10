find_package(GTest REQUIRED)

set(ROOMCUT_SKIPPED_STATUS 77)
set(ROOMCUT_TEST_DEVICES cpu)
set(ROOMCUT_cpu_MAIN GTest::gtest_main)
set(ROOMCUT_strict_MAIN GTest::gtest_main)
if(TARGET roomcut_cuda_device)
  list(APPEND ROOMCUT_TEST_DEVICES cuda)
  set(ROOMCUT_cuda_MAIN roomcut_cuda_test_main)
  add_library(roomcut_cuda_test_main STATIC devices/cuda_main.cpp)
  target_compile_definitions(roomcut_cuda_test_main PRIVATE ROOMCUT_SKIPPED_STATUS=${ROOMCUT_SKIPPED_STATUS})
  target_link_libraries(roomcut_cuda_test_main PUBLIC GTest::gtest PRIVATE roomcut_flags roomcut_cuda_device)
endif()

# The GPU check builds this target and packs the programs that device_tests.txt lists.
add_custom_target(roomcut_device_tests)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/device_tests.txt
  CONTENT "$<JOIN:$<TARGET_PROPERTY:roomcut_device_tests,PROGRAMS>,\n>\n")

# roomcut_device_test(NAME SOURCE...) builds the same GoogleTest sources for each device, as the
# programs and tests NAME_cpu, NAME_strict and NAME_cuda. devices/fixture.hpp has their fixture.
function(roomcut_device_test name)
  foreach(device IN LISTS ROOMCUT_TEST_DEVICES)
    set(test ${name}_${device})
    add_executable(${test})
    roomcut_sources_for(${device} ${test} ${ARGN})
    target_link_libraries(${test} PRIVATE roomcut_${device}_stages roomcut_cpu_stages roomcut_cpu_device
      $<TARGET_NAME_IF_EXISTS:roomcut_rooms> ${ROOMCUT_${device}_MAIN})
    add_test(NAME ${test} COMMAND ${test})
    set_tests_properties(${test} PROPERTIES LABELS ${device} SKIP_RETURN_CODE ${ROOMCUT_SKIPPED_STATUS})
    add_dependencies(roomcut_device_tests ${test})
    set_property(TARGET roomcut_device_tests APPEND PROPERTY PROGRAMS ${test})
  endforeach()
endfunction()

# roomcut_pytest(NAME VARIABLE=VALUE...) runs the calling folder's Python tests, with those in their environment.
function(roomcut_pytest name)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARGN}")
endfunction()

# The strict device guards memory and switches stacks itself, which other sanitizers than its own cannot follow.
if(NOT ROOMCUT_SANITIZE)
  list(APPEND ROOMCUT_TEST_DEVICES strict)
  add_subdirectory(strict)
endif()
add_subdirectory(devices)
add_subdirectory(stages)
add_subdirectory(streams)
add_subdirectory(io)
add_subdirectory(rooms)
add_subdirectory(cli)
add_subdirectory(setup)
add_subdirectory(net)
add_subdirectory(floor)
add_subdirectory(eval)
add_subdirectory(batch)
if(ROOMCUT_PYTHON)
  add_subdirectory(cluster)
  add_subdirectory(python)
  add_subdirectory(install)
endif()
