add_library(psgate_processes STATIC gateway_process.cpp nats_process.cpp postgres.cpp process.cpp)
set_source_files_properties(postgres.cpp PROPERTIES
                            COMPILE_DEFINITIONS PSGATE_POSTGRES="${CMAKE_CURRENT_SOURCE_DIR}/postgres")
psgate_target(psgate_processes)
target_link_libraries(psgate_processes PUBLIC psgate_client Threads::Threads)

add_executable(prepare_branch prepare_branch.cpp)
psgate_target(prepare_branch)
target_link_libraries(prepare_branch PRIVATE psgate_client)
