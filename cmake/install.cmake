# Installs the program, the headers, the library as one archive, and a package config.

include(CMakePackageConfigHelpers)
# An imported target is known only in the folder that found it.
find_package(EXPAT QUIET)
find_package(PNG REQUIRED)

# Finds the archives that make up the target roomcut, and the shared libraries that they link.
set(archives "")
set(linked_libraries "")
set(to_visit roomcut)
while(to_visit)
  list(POP_FRONT to_visit item)
  if(NOT TARGET "${item}")
    if(IS_ABSOLUTE "${item}")
      list(APPEND linked_libraries ${item})
    endif()
    continue()
  endif()
  get_target_property(type ${item} TYPE)
  get_target_property(imported ${item} IMPORTED)
  if(imported AND NOT type STREQUAL "INTERFACE_LIBRARY")
    get_target_property(location ${item} LOCATION)
    list(APPEND linked_libraries ${location})
  elseif(type STREQUAL "STATIC_LIBRARY" AND NOT item IN_LIST archives)
    list(APPEND archives ${item})
    get_property(links TARGET ${item} PROPERTY LINK_LIBRARIES)
    list(APPEND to_visit ${links})
  endif()
endwhile()
list(REMOVE_DUPLICATES linked_libraries)

list(TRANSFORM archives REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(roomcut_whole STATIC ${objects})
add_dependencies(roomcut_whole ${archives})
set_target_properties(roomcut_whole PROPERTIES
  OUTPUT_NAME roomcut ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LINKER_LANGUAGE CXX)

# The file that the dynamic loader opens for `library`, which is named by its soname.
function(loaded_file library result)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(NORMAL_PATH library)
  if(headers MATCHES "SONAME +([^\n]+)")
    cmake_path(REPLACE_FILENAME library ${CMAKE_MATCH_1})
  endif()
  set(${result} ${library} PARENT_SCOPE)
endfunction()

# roomcut_install_libraries(FOLDER INSTALL_OPTION...) copies `carried_libraries` there.
function(roomcut_install_libraries folder)
  foreach(library IN LISTS carried_libraries)
    loaded_file(${library} loaded)
    cmake_path(GET loaded FILENAME name)
    file(REAL_PATH ${loaded} loaded)
    install(FILES ${loaded} DESTINATION ${folder} RENAME ${name} ${ARGN})
  endforeach()
endfunction()

# An install carries the small libraries, so that it outlives the environment that it was built in.
set(carried_libraries ${linked_libraries})
if(LASZIP_LIBRARY)
  list(APPEND carried_libraries ${LASZIP_LIBRARY})
endif()

# The archive needs its compiler's C++ runtime, which may be later than that of a program that links it.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so
  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
set(for_programs "")
if(IS_ABSOLUTE "${runtime}")
  file(REAL_PATH ${runtime} runtime)
  if(NOT runtime MATCHES "^(/usr)?/lib")
    list(APPEND for_programs ${runtime})
  endif()
endif()
if(CMAKE_CUDA_COMPILER)
  find_library(cuda_runtime cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH NO_CACHE REQUIRED)
  list(APPEND for_programs ${cuda_runtime})
endif()
block()
  list(APPEND carried_libraries ${for_programs})
  roomcut_install_libraries(lib/roomcut COMPONENT library)
endblock()

set(library_names "")
foreach(library IN LISTS linked_libraries for_programs)
  loaded_file(${library} loaded)
  cmake_path(GET loaded FILENAME name)
  list(APPEND library_names ${name})
endforeach()
configure_package_config_file(cmake/roomcut-config.cmake.in roomcut-config.cmake INSTALL_DESTINATION lib/cmake/roomcut)
write_basic_package_version_file(roomcut-config-version.cmake COMPATIBILITY SameMinorVersion)

# roomcut_install_binary(TARGET FOLDER RPATH INSTALL_OPTION...). install(TARGETS) would end the run path in the build
# tree with an empty entry, which makes the loader search the working directory.
function(roomcut_install_binary target folder rpath)
  set_property(TARGET ${target} APPEND PROPERTY BUILD_RPATH ${rpath})  # so that there is room for it
  install(PROGRAMS $<TARGET_FILE:${target}> DESTINATION ${folder} ${ARGN})
  set(installed "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>")
  install(CODE "file(RPATH_SET FILE \"${installed}\" NEW_RPATH \"${rpath}\")
    if(CMAKE_INSTALL_DO_STRIP)
      execute_process(COMMAND \"${CMAKE_STRIP}\" \"${installed}\")
    endif()" ${ARGN})
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/licences.cmake)
roomcut_install_licences(share/licenses/roomcut COMPONENT library)
install(FILES LICENSE DESTINATION share/licenses/roomcut COMPONENT library)
roomcut_install_binary(roomcut_cli bin $ORIGIN/../lib/roomcut COMPONENT library)
install(TARGETS roomcut_whole DESTINATION lib COMPONENT library)
install(DIRECTORY include/roomcut DESTINATION include COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/roomcut-config.cmake ${PROJECT_BINARY_DIR}/roomcut-config-version.cmake
  DESTINATION lib/cmake/roomcut COMPONENT library)
