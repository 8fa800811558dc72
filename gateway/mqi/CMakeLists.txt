psgate_library(psgate_mqi
  SOURCES
    absent_attributes.cpp
    application.cpp
    applications.cpp
    async_gets.cpp
    conversation.cpp
    conversation_slot.cpp
    get.cpp
    group_writer.cpp
    inquire.cpp
    open.cpp
    put.cpp
    server_connection.cpp
    spi.cpp
    subscribe.cpp
    xa.cpp
  USES psgate_error psgate_scheduler psgate_codec psgate_broker psgate_runtime psgate_messages psgate_security psgate_channel)
