add_library(psgate_bench STATIC
  ../tests/peers/client.cpp
  ../tests/peers/sandbox.cpp
  ../tests/peers/socket.cpp
  load.cpp
  scorecard.cpp)
psgate_target(psgate_bench)
target_link_libraries(psgate_bench PUBLIC psgate_processes)

add_executable(psgate_capacity size/connections.cpp size/depth.cpp size/main.cpp size/soak.cpp)
psgate_target(psgate_capacity)
target_link_libraries(psgate_capacity PRIVATE psgate_bench)

add_executable(psgate_speed
  speed/channel.cpp
  speed/code_pages.cpp
  speed/codecs.cpp
  speed/fan_out.cpp
  speed/group_commit.cpp
  speed/growth.cpp
  speed/idle_jms_server.cpp
  speed/idle_server.cpp
  speed/java.cpp
  speed/jms.cpp
  speed/line.cpp
  speed/main.cpp
  speed/migration.cpp
  speed/round_trip.cpp
  speed/shared_queue.cpp
  speed/two_phase.cpp)
psgate_target(psgate_speed)
target_link_libraries(psgate_speed PRIVATE psgate_bench psgate_store PkgConfig::nats PkgConfig::pq SQLite::SQLite3 ${allocator})

add_executable(psgate_abuse
  hostile/caller.cpp
  hostile/crowding.cpp
  hostile/headers.cpp
  hostile/main.cpp
  hostile/queues.cpp
  hostile/retained.cpp
  hostile/selectors.cpp
  hostile/topics.cpp
  hostile/trial.cpp)
psgate_target(psgate_abuse)
target_link_libraries(psgate_abuse PRIVATE psgate_bench)
