# Installs the program with all that an operator needs, and makes a Debian package of that.
include(GNUInstallDirs)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME product)
install(TARGETS psgate)
install(FILES packaging/psgate.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME psgate)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES packaging/psgate.toml packaging/psgate.service DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)

# These two name /usr and /etc, and so belong to the package alone.
install(FILES packaging/psgate.service DESTINATION /lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)
install(FILES packaging/psgate.toml DESTINATION /etc/psgate COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "psgate maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Applications written for the WebSphere MQ V6 broker connect to it unchanged.")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL product service)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA packaging/debian/*)
include(CPack)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME libraries)
