file(GLOB console_files CONFIGURE_DEPENDS console/* openapi.json)
add_custom_command(OUTPUT files.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=files.cpp "-DFILES=${console_files}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${console_files} embed.cmake VERBATIM)

psgate_library(psgate_http
  SOURCES
    access.cpp
    api.cpp
    assessor.cpp
    browsing.cpp
    dead_letters.cpp
    exporting.cpp
    forms.cpp
    inspecting.cpp
    listener.cpp
    live_topics.cpp
    message_filter.cpp
    metrics.cpp
    objects.cpp
    overview.cpp
    queued.cpp
    sending.cpp
    site.cpp
    taking.cpp
    walk.cpp
  USES psgate_error psgate_ccsid psgate_codec psgate_inspect psgate_broker psgate_events psgate_runtime psgate_client psgate_messages psgate_security psgate_network psgate_link psgate_mediation psgate_nats psgate_admin
  PRIVATE Boost::json Boost::url PkgConfig::prometheus PkgConfig::sodium)
target_sources(psgate_http PRIVATE files.cpp)
psgate_optimise_lightly(psgate_http)
