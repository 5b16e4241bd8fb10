find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)

add_executable(roomcut_bench benchmarks.cpp frame_benchmarks.cpp main.cpp workload.cpp)
target_link_libraries(roomcut_bench PRIVATE
  roomcut roomcut_flags roomcut_rooms benchmark::benchmark CLI11::CLI11 roomcut_fmt)
# It runs once and is mostly CLI11's templates, which take twice as long to compile when optimised.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(roomcut_calls calls.cpp)
target_link_libraries(roomcut_calls PRIVATE roomcut roomcut_flags roomcut_cpu_device)
target_compile_options(roomcut_calls PRIVATE -O1)

if(ROOMCUT_TESTS)
  roomcut_pytest(bench_test ROOMCUT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
