add_subdirectory(model)
add_subdirectory(binary)
add_subdirectory(source)
