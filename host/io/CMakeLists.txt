find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)
# liblzf itself ships no CMake package, and Debian gives its header a folder.
find_path(LZF_INCLUDE_DIR lzf.h PATH_SUFFIXES liblzf REQUIRED)
find_library(LZF_LIBRARY lzf REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(roomcut_io STATIC ${sources})
target_include_directories(roomcut_io SYSTEM PRIVATE ${LZF_INCLUDE_DIR})
target_link_libraries(roomcut_io PRIVATE
  roomcut_flags roomcut_base FastFloat::fast_float nlohmann_json::nlohmann_json roomcut_fmt ${LZF_LIBRARY})

# LASzip is loaded at run time. Debian 12 does not package it, and without it .laz files are refused.
find_path(LASZIP_INCLUDE_DIR laszip/laszip_api.h)
find_library(LASZIP_LIBRARY laszip)
if(LASZIP_INCLUDE_DIR AND LASZIP_LIBRARY)
  cmake_path(GET LASZIP_LIBRARY PARENT_PATH laszip_folder)
  set_source_files_properties(laszip.cpp PROPERTIES COMPILE_DEFINITIONS ROOMCUT_LASZIP_FOLDER="${laszip_folder}")
  target_include_directories(roomcut_io SYSTEM PRIVATE ${LASZIP_INCLUDE_DIR})
  target_link_libraries(roomcut_io PRIVATE ${CMAKE_DL_LIBS})
else()
  message(STATUS "LASzip was not found, so .laz files will be refused")
endif()

# Expat is C, so it adds no C++ runtime to the program's start.
find_package(EXPAT)
if(EXPAT_FOUND)
  target_link_libraries(roomcut_io PRIVATE EXPAT::EXPAT)
  set_source_files_properties(xml.cpp PROPERTIES COMPILE_DEFINITIONS ROOMCUT_WITH_EXPAT)
else()
  message(NOTICE "Expat was not found, so this build will refuse E57 files.")
endif()
