# Assembles the package in build/python/roomcut, and installs the component `python`, which is what a wheel holds.

if(Python3_EXECUTABLE AND NOT Python_EXECUTABLE)
  set(Python_EXECUTABLE ${Python3_EXECUTABLE})
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/roomcut)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(roomcut_python NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set_target_properties(roomcut_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(roomcut_python PRIVATE roomcut roomcut_flags roomcut_io roomcut_sensors roomcut_fmt)
# No loop over points or pixels is here, and higher levels take twice as long to compile.
target_compile_options(roomcut_python PRIVATE ${ROOMCUT_QUICK_TO_COMPILE})
target_compile_options(nanobind-static PRIVATE -O1)
# The module has a C++ runtime of its own, and hides it, so it loads beside any other.
target_link_options(roomcut_python PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

file(GLOB python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/roomcut roomcut/*.py roomcut/*.pyi)
file(MAKE_DIRECTORY ${package})
foreach(name IN LISTS python_files ITEMS py.typed)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/roomcut/${name} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../bin/roomcut ${package}/roomcut SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/_roomcut_command.py ${CMAKE_CURRENT_BINARY_DIR}/_roomcut_command.py SYMBOLIC)
file(CREATE_LINK ../lib ${CMAKE_CURRENT_BINARY_DIR}/lib SYMBOLIC)  # where the floor network is looked for

set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
roomcut_install_binary(roomcut_python roomcut $ORIGIN/libs ${in_wheel})
roomcut_install_binary(roomcut_cli roomcut $ORIGIN/libs ${in_wheel})
roomcut_install_libraries(roomcut/libs ${in_wheel})
roomcut_install_licences(roomcut/licenses ${in_wheel})
file(GLOB nanobind_licence ${NB_DIR}-*.dist-info/licenses/LICENSE)
# The header of nanobind's hash map begins with that one's licence.
install(FILES ${nanobind_licence} ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h
  DESTINATION roomcut/licenses/nanobind OPTIONAL ${in_wheel})
list(TRANSFORM python_files PREPEND roomcut/)
install(FILES ${python_files} roomcut/py.typed DESTINATION roomcut ${in_wheel})
install(FILES _roomcut_command.py DESTINATION . ${in_wheel})

# roomcut/_plugin.py says how these are used.
install(FILES ${PROJECT_SOURCE_DIR}/models/floor.safetensors DESTINATION roomcut ${in_wheel})
install(FILES ${PROJECT_SOURCE_DIR}/host/net/abi.hpp ${PROJECT_SOURCE_DIR}/host/net/network.hpp
  DESTINATION roomcut/plugin/host/net ${in_wheel})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/host/net/torch DESTINATION roomcut/plugin/host/net ${in_wheel}
  FILES_MATCHING PATTERN *.?pp)
if(TARGET roomcut_torch)
  get_target_property(torch_version roomcut_torch TORCH_VERSION)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" torch_version ${torch_version})
  roomcut_install_binary(roomcut_torch roomcut/plugin/${torch_version} "" ${in_wheel})
endif()
