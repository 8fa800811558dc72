# Installs the codec and ccsid libraries for find_package(psgate), as psgate::codec and psgate::ccsid.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/psgate)
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/psgate)

set_target_properties(psgate_ccsid PROPERTIES EXPORT_NAME ccsid)
set_target_properties(psgate_codec PROPERTIES EXPORT_NAME codec)
target_compile_features(psgate_ccsid PUBLIC cxx_std_20)
set_target_properties(psgate_error PROPERTIES EXPORT_NAME internal_error) # The others need it.
install(TARGETS psgate_ccsid psgate_codec psgate_error EXPORT psgate INCLUDES DESTINATION ${header_folder})

# Whatever is listed here must keep working in every later release, except what its comment calls internal.
foreach(header
    ccsid/convert ccsid/settings
    codec/chain codec/convert_message codec/error codec/folder codec/headers codec/label codec/md codec/name_value
    codec/pcf codec/properties codec/reader codec/reason codec/rfh codec/text codec/writer codec/dump/dump
    codec/pubsub/command codec/pubsub/command_message codec/pubsub/publication codec/pubsub/response)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header}.hpp DESTINATION ${header_folder}/${folder})
endforeach()

install(EXPORT psgate NAMESPACE psgate:: FILE psgate-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(psgate-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES packaging/psgate-config.cmake ${PROJECT_BINARY_DIR}/psgate-config-version.cmake
        DESTINATION ${package_folder})
