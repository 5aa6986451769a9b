# What `cmake --install` puts where, and the Debian package that `cpack` makes of it.
# The component `server` is the program and its files, and `development` is what games build against.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME server)
set(shared_folder ${CMAKE_INSTALL_DATADIR}/brainyard)

install(TARGETS brainyard)
install(DIRECTORY scripts bots examples DESTINATION ${shared_folder} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY trees DESTINATION ${shared_folder}/examples PATTERN __pycache__ EXCLUDE)
# The service starts on this copy, and users keep trees of their own in it, which a game file would refuse. So it
# has none, nor any tree that needs one. packaging/trees has forms of the last three that do without.
install(
  DIRECTORY trees DESTINATION ${shared_folder} PATTERN __pycache__ EXCLUDE
  REGEX "/trees/(examples\\.game\\.json|arena|fragments/encounter\\.[a-z.]+)$" EXCLUDE
  REGEX "/trees/(mob/wolf|moba/bot|fragments/weakest)\\.json$" EXCLUDE)
install(DIRECTORY packaging/trees DESTINATION ${shared_folder})
install(FILES proto/brainyard.proto DESTINATION ${shared_folder}/proto)
install(FILES packaging/monitoring/alerts.yml packaging/monitoring/dashboard.json
        DESTINATION ${shared_folder}/monitoring)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_BINARY_DIR}/server/web/licences.txt DESTINATION ${CMAKE_INSTALL_DOCDIR}
        RENAME console-licences.txt)
install(FILES packaging/sysusers.conf DESTINATION lib/sysusers.d RENAME brainyard.conf)

# The unit and the config file hold full paths, and `--prefix` may change those at the last moment.
install(CODE "
  set(templates [[${PROJECT_SOURCE_DIR}/packaging]])
  set(bin_folder [[${CMAKE_INSTALL_BINDIR}]])
  set(shared_folder [[${shared_folder}]])
  set(doc_folder [[${CMAKE_INSTALL_DOCDIR}]])
  set(etc_folder [[${CMAKE_INSTALL_SYSCONFDIR}]])")
install(SCRIPT packaging/install_service.cmake)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/brainyard)
install(DIRECTORY clients/cpp/include/ TYPE INCLUDE)
install(TARGETS brainyard_game EXPORT brainyard-client INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
# A build of the program alone, or of the client alone, does not make these.
install(TARGETS brainyard_engine brainyard_base brainyard_proto brainyard_core EXPORT brainyard-engine OPTIONAL)
install(EXPORT brainyard-client NAMESPACE brainyard:: DESTINATION ${package_folder})
install(EXPORT brainyard-engine NAMESPACE brainyard:: DESTINATION ${package_folder})
configure_package_config_file(cmake/brainyard-config.cmake.in package/brainyard-config.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(package/brainyard-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME server)

set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} server /)
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/debian/permissions.cmake)
set(CPACK_PACKAGE_CONTACT "Local build <root@localhost>" CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "behavior-tree server for game backends")
set(CPACK_PACKAGE_DESCRIPTION
    "Games send perception over TCP each tick and get their agents' commands back.
Trees and Lua tasks reload from disk while the agents run.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Going by symbols alone, Debian 12's LuaJIT of 2022 would do, but the server loads no project on it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libluajit2-5.1-2 (>= 2.1-20230119) | libluajit-5.1-2 (>= 2.1.0)")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/packaging/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
