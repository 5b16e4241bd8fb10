add_library(roomcut_test_scenes STATIC references.cpp scenes.cpp)
target_link_libraries(roomcut_test_scenes PUBLIC GTest::gtest PRIVATE roomcut_flags)

# These go through the public API. Every other test but the budgets runs on each device.
file(GLOB engine_sources CONFIGURE_DEPENDS accuracy_test.cpp cut_test.cpp engine_test.cpp plan_test.cpp)
file(GLOB stage_sources CONFIGURE_DEPENDS *_test.cpp)
list(REMOVE_ITEM stage_sources ${engine_sources} ${CMAKE_CURRENT_SOURCE_DIR}/budget_test.cpp)
roomcut_device_test(stages_test ${stage_sources})
foreach(device IN LISTS ROOMCUT_TEST_DEVICES)
  target_link_libraries(stages_test_${device} PRIVATE roomcut_test_scenes)
endforeach()
if(TARGET stages_test_strict)
  target_sources(stages_test_strict PRIVATE budget_test.cpp)
endif()

add_executable(engine_test ${engine_sources})
target_link_libraries(engine_test PRIVATE roomcut_flags roomcut roomcut_rooms roomcut_test_scenes roomcut_view GTest::gtest_main)
add_test(NAME engine_test COMMAND engine_test)

# The tests spend their time in the stages, and would compile three times as long if optimised.
foreach(device IN LISTS ROOMCUT_TEST_DEVICES)
  get_property(sources TARGET stages_test_${device} PROPERTY SOURCES)
  set_source_files_properties(${sources} ${engine_sources} PROPERTIES COMPILE_OPTIONS -O0)
endforeach()
