find_package(PNG REQUIRED)

add_executable(rooms_test layout_test.cpp picture_test.cpp scan_test.cpp)
target_link_libraries(rooms_test PRIVATE
  roomcut_flags roomcut roomcut_rooms roomcut_view PNG::PNG GTest::gtest_main)
add_test(NAME rooms_test COMMAND rooms_test)

# ctest shows only the name of a test that skips, so the name gives the reason.
roomcut_pytest(page_test_needs_chromium ROOMCUT_PROGRAM=$<TARGET_FILE:roomcut_cli>)
set_tests_properties(page_test_needs_chromium PROPERTIES SKIP_REGULAR_EXPRESSION "no Chromium on PATH")

add_executable(score_relations score_relations.cpp)
target_link_libraries(score_relations PRIVATE roomcut_flags roomcut roomcut_rooms)
add_test(NAME relations_accuracy_test COMMAND score_relations)
