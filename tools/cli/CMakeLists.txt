find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(roomcut_cli ${sources})
set_target_properties(roomcut_cli PROPERTIES OUTPUT_NAME roomcut)
target_link_libraries(roomcut_cli PRIVATE
  roomcut roomcut_flags roomcut_io roomcut_net roomcut_rooms CLI11::CLI11 roomcut_fmt nlohmann_json::nlohmann_json)
# Loading a shared libstdc++ would take about as long as the rest of the program's start. Sanitizers need that one.
if(NOT ROOMCUT_SANITIZE)
  target_link_options(roomcut_cli PRIVATE -static-libstdc++ -static-libgcc)
endif()
# This runs once and is mostly library templates, which take twice as long to compile when optimised.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS ${ROOMCUT_QUICK_TO_COMPILE})
