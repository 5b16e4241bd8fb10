find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(roomcut PRIVATE ${sources})
target_link_libraries(roomcut PRIVATE nlohmann_json::nlohmann_json)
# These run once an input and are mostly library templates, which take twice as long to compile when optimised.
list(FILTER sources EXCLUDE REGEX "/frame_[a-z]*.cpp$")
set_source_files_properties(${sources} TARGET_DIRECTORY roomcut PROPERTIES COMPILE_OPTIONS "${ROOMCUT_QUICK_TO_COMPILE}")
