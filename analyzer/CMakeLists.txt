add_subdirectory(model)
add_subdirectory(binary)
add_subdirectory(lines)
add_subdirectory(source)
