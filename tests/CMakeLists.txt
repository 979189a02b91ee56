add_subdirectory(analyzer/profile)
add_subdirectory(analyzer/source)
