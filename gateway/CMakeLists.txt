add_library(psgate_client
  client/client_channel.cpp
  client/connection.cpp
  client/pubsub_client.cpp
  client/tcp.cpp
  endpoint.cpp)
psgate_target(psgate_client)
target_link_libraries(psgate_client PUBLIC psgate_codec PRIVATE Boost::headers Threads::Threads)

add_library(psgate_gateway
  admin/mqsc.cpp
  admin/mqsc_syntax.cpp
  channel/buffers.cpp
  channel/channel.cpp
  channel/listener.cpp
  channel/negotiation.cpp
  event_loop.cpp
  log.cpp
  messages/descriptor.cpp
  messages/mq_formats.cpp
  messages/properties.cpp
  messages/rendering.cpp
  mqi/conversation.cpp
  mqi/get.cpp
  mqi/group_writer.cpp
  mqi/inquire.cpp
  mqi/open.cpp
  mqi/put.cpp
  mqi/spi.cpp
  pubsub/command_readers.cpp
  pubsub/commands.cpp
  pubsub/deregister.cpp
  pubsub/processing.cpp
  pubsub/register.cpp
  pubsub/registrations.cpp
  pubsub/request.cpp
  queue_manager.cpp
  server.cpp
  store_check.cpp)
psgate_target(psgate_gateway)
target_link_libraries(psgate_gateway PUBLIC psgate_broker psgate_client psgate_codec psgate_store
                                     PRIVATE Boost::headers spdlog::spdlog)
