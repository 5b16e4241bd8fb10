find_package(nlohmann_json REQUIRED)

# Part of the library itself, since true and predicted boxes come from the engine.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(roomcut PRIVATE ${sources})
target_link_libraries(roomcut PRIVATE nlohmann_json::nlohmann_json)
roomcut_link_c_library(roomcut deflate libdeflate.h)
set_source_files_properties(nearest.cpp point_tree.cpp TARGET_DIRECTORY roomcut PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
# These use the stages and their memory, as compiled for the CPU.
set_source_files_properties(nearest.cpp point_tree.cpp scorer.cpp segment_boxes.cpp TARGET_DIRECTORY roomcut PROPERTIES
  COMPILE_DEFINITIONS "ROOMCUT_TARGET=on_cpu;ROOMCUT_DEVICE_HEADER=\"${ROOMCUT_cpu_HEADER}\"")
# These run once a file and are mostly library templates, which take twice as long to compile when optimised.
set_source_files_properties(graph_reader.cpp TARGET_DIRECTORY roomcut PROPERTIES COMPILE_OPTIONS -Os)
set_source_files_properties(evaluation.cpp labelling.cpp pairing.cpp tally.cpp TARGET_DIRECTORY roomcut PROPERTIES COMPILE_OPTIONS "${ROOMCUT_QUICK_TO_COMPILE}")
