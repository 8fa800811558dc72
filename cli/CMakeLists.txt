add_executable(psgate
  admin.cpp
  assess.cpp
  compose.cpp
  config_arguments.cpp
  config_file.cpp
  connect.cpp
  console.cpp
  convert.cpp
  daily_tool_arguments.cpp
  daily_tools.cpp
  demo.cpp
  files.cpp
  gateway_arguments.cpp
  get.cpp
  inspect.cpp
  main.cpp
  mediate.cpp
  message_arguments.cpp
  migrate.cpp
  migrate_arguments.cpp
  mqsc.cpp
  pub.cpp
  put.cpp
  serve.cpp
  store.cpp
  sub.cpp)
psgate_target(psgate)
target_compile_definitions(psgate PRIVATE PSGATE_VERSION="${PROJECT_VERSION}")
psgate_layer(psgate USES psgate_error psgate_ccsid psgate_codec psgate_inspect psgate_store psgate_broker psgate_runtime
                         psgate_client psgate_tools psgate_security psgate_mediation psgate_nats psgate_admin psgate_survey psgate_migration
                         psgate_assessment psgate_server)
target_link_libraries(psgate PRIVATE Boost::headers CLI11::CLI11 PkgConfig::toml)
set_target_properties(psgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(psgate PRIVATE ${allocator})
psgate_optimise_lightly(psgate)
# Spread over the whole program, a message's functions lie on more pages than a processor keeps track of.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  target_link_options(psgate PRIVATE LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/hot_functions.ld)
  set_target_properties(psgate PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/hot_functions.ld)
endif()
