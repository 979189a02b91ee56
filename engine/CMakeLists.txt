# From the bottom up: a folder includes only those of earlier lines. tools/rows
# reads this list.
foreach(folder
    base
    heap process structure
    aim exec feedback mutate schedule
    detect flags language report corpus solve
    run
    search watch
    modes run_dir tree
    baseline
    fleet
    driver
    gtest program)
  add_subdirectory(${folder})
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/EngineArchive.cmake)
