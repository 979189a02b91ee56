add_subdirectory(support)
add_subdirectory(analyzer/profile)
add_subdirectory(analyzer/source)
