add_library(psgate_processes STATIC gateway_process.cpp process.cpp)
psgate_target(psgate_processes)
target_link_libraries(psgate_processes PUBLIC psgate_client Threads::Threads)
