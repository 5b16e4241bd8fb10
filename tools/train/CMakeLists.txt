add_library(roomcut_train STATIC
  augment.cpp decoys.cpp download.cpp examples.cpp framing.cpp hub.cpp lessons.cpp training.cpp)
target_link_libraries(roomcut_train PRIVATE
  roomcut roomcut_flags roomcut_net roomcut_io roomcut_rooms roomcut_fmt ${CMAKE_DL_LIBS})
target_link_libraries(roomcut_cli PRIVATE roomcut_train)
