roomcut_pytest(cli_test ROOMCUT_PROGRAM=$<TARGET_FILE:roomcut_cli> ROOMCUT_SANITIZE=${ROOMCUT_SANITIZE})
if(ROOMCUT_SANITIZE)
  target_sources(roomcut_cli PRIVATE sanitizer_options.cpp)
endif()
