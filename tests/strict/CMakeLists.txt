add_library(roomcut_strict_device STATIC device.cpp fiber.cpp heap.cpp traffic.cpp warp.cpp watch.cpp)
target_link_libraries(roomcut_strict_device PUBLIC roomcut_base PRIVATE roomcut_flags)

# Whatever is compiled for this device stops at undefined behaviour, where a GPU and a CPU part
# ways: converting a float that an integer cannot hold, above all. -O1 compiles the checks sooner.
set(sanitizers -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(roomcut_strict_device INTERFACE ${sanitizers} -O1)
target_link_options(roomcut_strict_device INTERFACE ${sanitizers})
roomcut_add_stages(strict)

add_executable(strict_test frame_budget_test.cpp planted_bugs_test.cpp schedule_test.cpp warp_code_test.cpp)
roomcut_sources_for(strict strict_test)
target_link_libraries(strict_test PRIVATE roomcut_strict_stages roomcut_rooms GTest::gtest_main)
add_test(NAME strict_test COMMAND strict_test)

add_executable(roomcut_gpu_costs costs.cpp)
roomcut_sources_for(strict roomcut_gpu_costs)
target_link_libraries(roomcut_gpu_costs PRIVATE roomcut_strict_stages roomcut_cpu_stages roomcut_cpu_device roomcut_io
  roomcut_rooms roomcut_fmt)
