# A script. Links OWN, and what it needs of LIBRARIES, into one object in which
# only EXPORTS are global; then archives that with MEMBERS as OUTPUT.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Sets `result` to the symbols of the files whose nm type and name match.
function(find_symbols result type name)
  execute_process(COMMAND ${NM} ${ARGN} OUTPUT_VARIABLE listing
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " ${type} ${name}\n" symbols "${listing}")
  list(TRANSFORM symbols REPLACE "^ . |\n" "")
  set(${result} ${symbols} PARENT_SCOPE)
endfunction()

set(work ${OUTPUT}.parts)
set(object ${work}/cerebro_engine.o)
file(REMOVE_RECURSE ${work})
file(MAKE_DIRECTORY ${work})

file(STRINGS ${EXPORTS} patterns REGEX "^[^#]")
list(JOIN patterns "|" pattern)
string(REPLACE "*" "[a-z0-9_]*" pattern "(${pattern})")
find_symbols(exported "[BDTW]" "${pattern}" ${OWN})

# Dissolving the section groups keeps the final link from choosing the target's
# instrumented copy of a template over ours.
list(TRANSFORM exported PREPEND "--undefined=" OUTPUT_VARIABLE roots)
run(${LD} -r --force-group-allocation --gc-sections ${roots} -o ${object}
    --whole-archive ${OWN} --no-whole-archive
    --start-group ${LIBRARIES} --end-group)

# objcopy leaves GNU unique symbols global unless they are made weak first.
find_symbols(unique "u" "[^\n]+" ${object})
if(unique)
  list(TRANSFORM unique PREPEND "--weaken-symbol=")
  run(${OBJCOPY} ${unique} ${object})
endif()
list(TRANSFORM exported PREPEND "--keep-global-symbol=")
run(${OBJCOPY} ${exported} ${object})

# An optional C++ symbol would bind to the target's copy, if it has one. Stripping
# drops what only discarded code referred to; the names kept are for profilers.
find_symbols(optional "w" "(_Z|_ITM_|__cxa_)[^\n]+" ${object})
list(TRANSFORM optional REPLACE ".+" "--redefine-sym=\\0=cerebro_absent\\0")
# From glibc 2.38 on, headers turn strtol() and its kin into versions that also
# read "0b". gold cannot discard libstdc++'s tracing probes.
find_symbols(recent "U" "__isoc23_[a-z_]+" ${object})
list(TRANSFORM recent REPLACE "__isoc23_(.+)" "--redefine-sym=\\0=\\1")
# The engine's own C++ runtime gives up the names that are meant for the target's.
find_symbols(targets "[vw]" "cerebro_target_[^\n]+" ${object})
list(TRANSFORM targets REPLACE "cerebro_target_(.+)"
     "--redefine-sym=\\0=\\1;--redefine-sym=\\1=cerebro_own_\\1")
# Its constructors run before driver/main.cc starts it, at priority 100.
set(early --rename-section=.init_array.00101=.init_array.00098
          --rename-section=.init_array=.init_array.00099)
run(${OBJCOPY} ${optional} ${recent} ${targets} ${early} --remove-section=*stapsdt*
    --strip-unneeded --keep-file-symbols --wildcard
    --keep-symbol=_ZN* --keep-symbol=_ZSt* --keep-symbol=cerebro_fuzz*
    --keep-symbol=mem* --keep-symbol=log* --keep-symbol=exp --keep-symbol=pow
    ${object})

# A static Abseil reaches its thread-local variables as only an executable can,
# in code that the engine never runs: for debugging, profiling and locks. Those
# relocations become R_NONE, so that the object can go into a shared library.
set(ENV{LC_ALL} C)
set(is_local_exec [[/R_[A-Z0-9_]*(_TPOFF32|_TLSLE_)/]])
execute_process(COMMAND ${READELF} --relocs --wide ${object}
  COMMAND awk "/^Relocation section/ { start = $6; row = 0 }
               ${is_local_exec} { print start \"+24*\" row }
               /^[0-9a-f]+ / { ++row }"
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" relocations "${listing}")
list(LENGTH relocations count)
execute_process(COMMAND ${OBJDUMP} --disassemble --reloc --section=.text ${object}
  COMMAND awk "/>:$/ { is_dead = /absl.*(ShouldInsertBackwards|cordz_|GetCachedTID)/ }
               ${is_local_exec} { count += is_dead }
               END { printf \"%d\", count }"
  OUTPUT_VARIABLE dead_count COMMAND_ERROR_IS_FATAL ANY)
if(NOT count EQUAL dead_count)
  message(STATUS "The archive links into executables only, as this system's static "
    "libraries do. For a shared library, configure with -DCEREBRO_FETCH=abseil.")
  set(relocations "")
endif()
foreach(offset ${relocations})
  math(EXPR info "${offset}+8")
  run(dd if=/dev/zero of=${object} bs=1 seek=${info} count=8 conv=notrunc status=none)
endforeach()

run(${AR} rcsD ${work}/archive.a ${object} ${MEMBERS})
file(RENAME ${work}/archive.a ${OUTPUT})
file(REMOVE_RECURSE ${work})
