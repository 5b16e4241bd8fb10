find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME cli_test COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(cli_test PROPERTIES ENVIRONMENT
  "ROOMCUT_PROGRAM=$<TARGET_FILE:roomcut_cli>;ROOMCUT_SANITIZE=${ROOMCUT_SANITIZE}")
if(ROOMCUT_SANITIZE)
  target_sources(roomcut_cli PRIVATE sanitizer_options.cpp)
endif()
