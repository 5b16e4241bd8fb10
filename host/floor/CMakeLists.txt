file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(roomcut PRIVATE ${sources})
set_source_files_properties(search.cpp TARGET_DIRECTORY roomcut PROPERTIES COMPILE_OPTIONS "${ROOMCUT_QUICK_TO_COMPILE}")

# FFmpeg's programs are run, never linked. Those found here come before those on the user's PATH.
find_program(FFMPEG_PROGRAM ffmpeg)
if(FFMPEG_PROGRAM)
  cmake_path(GET FFMPEG_PROGRAM PARENT_PATH ffmpeg_folder)
endif()
set_source_files_properties(ffmpeg.cpp TARGET_DIRECTORY roomcut
  PROPERTIES COMPILE_DEFINITIONS ROOMCUT_FFMPEG_FOLDER="${ffmpeg_folder}")
