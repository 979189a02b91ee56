# Beside cerebro-report, where it looks for that.
configure_file(cerebro-ci ${PROJECT_BINARY_DIR}/bin/cerebro-ci COPYONLY)
install(PROGRAMS cerebro-ci DESTINATION bin)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/harness-examples/ci DESTINATION share/cerebro)
