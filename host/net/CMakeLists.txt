find_package(nlohmann_json REQUIRED)

set(ROOMCUT_PLUGIN_DIR lib/roomcut CACHE STRING "Where the plug-in and the model are installed, under the prefix")
set(model ${PROJECT_SOURCE_DIR}/models/floor.safetensors)
set(plugin_dir ${PROJECT_BINARY_DIR}/lib/roomcut)

add_library(roomcut_net STATIC bundle.cpp model_file.cpp network.cpp safetensors.cpp session.cpp)
target_link_libraries(roomcut_net PRIVATE
  roomcut_flags roomcut_io roomcut_fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_source_files_properties(safetensors.cpp PROPERTIES COMPILE_OPTIONS -Os)
target_link_libraries(roomcut PRIVATE roomcut_net)

add_subdirectory(torch)
if(TARGET roomcut_torch)
  set_target_properties(roomcut_torch PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${plugin_dir})
  add_dependencies(roomcut roomcut_torch)
  install(TARGETS roomcut_torch LIBRARY DESTINATION ${ROOMCUT_PLUGIN_DIR} COMPONENT floor)
endif()
# The model goes even where the plug-in does not, since that may be built later.
file(MAKE_DIRECTORY ${plugin_dir})
file(CREATE_LINK ${model} ${plugin_dir}/floor.safetensors SYMBOLIC)
install(FILES ${model} DESTINATION ${ROOMCUT_PLUGIN_DIR} COMPONENT floor OPTIONAL)
