include(GNUInstallDirs)
install(TARGETS weft)
install(DIRECTORY manifests/ DESTINATION ${CMAKE_INSTALL_DATADIR}/weft)
