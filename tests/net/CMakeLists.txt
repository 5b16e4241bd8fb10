# The benchmark's program is also how the tests reach the network from Python.
add_executable(roomcut_floor_net ${PROJECT_SOURCE_DIR}/bench/floor_net.cpp)
target_link_libraries(roomcut_floor_net PRIVATE
  roomcut_flags roomcut_net roomcut_train roomcut_rooms roomcut_io roomcut_fmt)

add_executable(net_test files_test.cpp pictures_test.cpp)
target_link_libraries(net_test PRIVATE roomcut_flags roomcut_net roomcut_train roomcut_rooms GTest::gtest_main)
add_test(NAME net_test COMMAND net_test)
if(NOT TARGET roomcut_torch)
  return()
endif()

add_dependencies(roomcut_floor_net roomcut_torch)
add_dependencies(net_test roomcut_torch)
target_sources(net_test PRIVATE network_test.cpp)
roomcut_pytest(training_test ROOMCUT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} PYTHONPATH=${PROJECT_SOURCE_DIR}/bench)
