add_library(psgate_client
  client/admin_client.cpp
  client/client_channel.cpp
  client/connection.cpp
  client/dial.cpp
  client/pubsub_client.cpp
  client/tcp.cpp
  client/tls_transport.cpp
  endpoint.cpp
  tls.cpp)
psgate_target(psgate_client)
target_link_libraries(psgate_client PUBLIC psgate_codec PRIVATE Boost::headers OpenSSL::SSL Threads::Threads)

file(GLOB console_files CONFIGURE_DEPENDS http/console/* http/openapi.json)
add_custom_command(OUTPUT http_files.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=http_files.cpp "-DFILES=${console_files}" -P ${CMAKE_CURRENT_SOURCE_DIR}/http/embed.cmake
  DEPENDS ${console_files} http/embed.cmake VERBATIM)

add_library(psgate_gateway
  admin/authority_records.cpp
  admin/command_server.cpp
  admin/commands.cpp
  admin/connection_status.cpp
  admin/display.cpp
  admin/display_objects.cpp
  admin/dump.cpp
  admin/explain.cpp
  admin/foreign.cpp
  admin/link_status.cpp
  admin/lookup.cpp
  admin/mqsc_syntax.cpp
  admin/mqsc_text.cpp
  admin/network_status.cpp
  admin/object_authority.cpp
  admin/object_types.cpp
  admin/objects.cpp
  admin/pcf_commands.cpp
  admin/pcf_exchange.cpp
  admin/pubsub_status.cpp
  admin/request.cpp
  admin/script.cpp
  admin/setmqaut.cpp
  channel/buffers.cpp
  channel/channel.cpp
  channel/lane.cpp
  channel/listener.cpp
  channel/negotiation.cpp
  clients.cpp
  event_loop.cpp
  http/api.cpp
  http/listener.cpp
  http/metrics.cpp
  http/objects.cpp
  http/overview.cpp
  http/reading.cpp
  http/sending.cpp
  http/site.cpp
  http_files.cpp
  line_writer.cpp
  link/ferry.cpp
  link/flow.cpp
  link/links.cpp
  link/siding.cpp
  log.cpp
  messages/descriptor.cpp
  messages/mq_formats.cpp
  messages/properties.cpp
  messages/rendering.cpp
  messages/validation.cpp
  mqi/absent_attributes.cpp
  mqi/application.cpp
  mqi/conversation.cpp
  mqi/get.cpp
  mqi/group_writer.cpp
  mqi/inquire.cpp
  mqi/open.cpp
  mqi/put.cpp
  mqi/receiver.cpp
  mqi/spi.cpp
  mqi/subscribe.cpp
  nats/backbone.cpp
  nats/bus.cpp
  nats/connection.cpp
  nats/directory.cpp
  nats/follower.cpp
  nats/importer.cpp
  nats/interest.cpp
  nats/login.cpp
  nats/plain.cpp
  nats/protocol.cpp
  nats/reader.cpp
  nats/sender.cpp
  nats/streams.cpp
  nats/subjects.cpp
  nats/topology.cpp
  nats/wire.cpp
  pubsub/command_readers.cpp
  pubsub/commands.cpp
  pubsub/deregister.cpp
  pubsub/processing.cpp
  pubsub/register.cpp
  pubsub/registrations.cpp
  pubsub/request.cpp
  queue_manager.cpp
  security/addresses.cpp
  security/admission.cpp
  security/authenticator.cpp
  security/passwords.cpp
  security/peer_name.cpp
  server.cpp
  store_check.cpp)
psgate_target(psgate_gateway)
target_link_libraries(psgate_gateway PUBLIC psgate_broker psgate_client psgate_codec psgate_store
                                     PRIVATE psgate_inspect Boost::json Boost::url PkgConfig::prometheus
                                             PkgConfig::sodium spdlog::spdlog)
target_precompile_headers(psgate_gateway PRIVATE <algorithm> <fmt/ranges.h> clients.hpp)
