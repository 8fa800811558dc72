add_executable(psgate_capacity
  ../tests/peers/client.cpp
  ../tests/peers/sandbox.cpp
  ../tests/peers/socket.cpp
  connections.cpp
  depth.cpp
  load.cpp
  main.cpp
  scorecard.cpp
  soak.cpp)
psgate_target(psgate_capacity)
target_link_libraries(psgate_capacity PRIVATE psgate_processes)
