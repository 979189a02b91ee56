# Fetches and builds a library that the system lacks. Each is the source that
# Debian 13 builds from, pinned by its checksum.

set(CEREBRO_MIRROR https://deb.debian.org/debian CACHE STRING
    "The Debian mirror that missing libraries are fetched from")
set(CEREBRO_DOWNLOADS ${PROJECT_BINARY_DIR}/pinned CACHE PATH
    "Where their source files are kept; one that is there is not fetched")

# For each: its Debian package, its place in the pool, its SHA-256.
set(_cerebro_abseil libabsl-dev a/abseil/abseil_20240722.0.orig.tar.gz
    df6d1f5ef540725f3851201176a60486aab332410788465c9877910bb471c34a)
set(_cerebro_capstone libcapstone-dev c/capstone/capstone_5.0.7.orig.tar.gz
    6427a724726d161d1e05fb49fff8cd0064f67836c04ffca3c11d6d859e719caa)
set(_cerebro_elfutils libdw-dev e/elfutils/elfutils_0.192.orig.tar.bz2
    616099beae24aba11f9b63d86ca6cc8d566d968b802391334c91df54eab416b4)
set(_cerebro_libmd libmd-dev libm/libmd/libmd_1.1.0.orig.tar.xz
    1bd6aa42275313af3141c7cf2e5b964e8b1fd488025caf2f971f43b00776b332)
set(_cerebro_nlohmann-json nlohmann-json3-dev
    n/nlohmann-json3/nlohmann-json3_3.11.3.orig.tar.gz
    0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406)
set(_cerebro_utfcpp libutfcpp-dev u/utfcpp/utfcpp_4.0.5.orig.tar.gz
    ffc668a310e77607d393f3c18b32715f223da1eac4c4d6e0579a11df8e6b59cf)
set(_cerebro_zlib zlib1g-dev z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz
    60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb)

# The functions below read the variables of cerebro_fetch().

function(_cerebro_give_up problem)
  message(FATAL_ERROR "Cerebro needs ${name}, and ${problem}\n"
    "Or install it; on Debian or Ubuntu run:\n  apt-get install ${package}")
endfunction()

function(_cerebro_download)
  if(NOT EXISTS ${tarball})
    file(DOWNLOAD ${url} ${tarball}.part STATUS status TLS_VERIFY ON
         INACTIVITY_TIMEOUT 60)
    list(POP_FRONT status code)
    if(NOT code EQUAL 0)
      file(REMOVE ${tarball}.part)
      _cerebro_give_up("cannot fetch ${url}: ${status}. Put that file in \
${CEREBRO_DOWNLOADS}, or name another mirror with -DCEREBRO_MIRROR=.")
    endif()
    file(RENAME ${tarball}.part ${tarball})
  endif()
  file(SHA256 ${tarball} found)
  if(NOT found STREQUAL checksum)
    _cerebro_give_up("${tarball} has the wrong checksum. Remove it and try \
again, perhaps with another -DCEREBRO_MIRROR=.")
  endif()
endfunction()

function(_cerebro_step)
  set(flags "-O2 -fPIC -ffunction-sections -fdata-sections -w")
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env --unset=MAKEFLAGS --unset=LDFLAGS
      CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER}
      CFLAGS=${flags} CXXFLAGS=${flags} ${ARGN}
    WORKING_DIRECTORY ${source} RESULT_VARIABLE status
    OUTPUT_FILE ${prefix}.log ERROR_FILE ${prefix}.log)
  if(NOT status EQUAL 0)
    _cerebro_give_up("cannot build it; ${prefix}.log says why. It takes make.")
  endif()
endfunction()

function(_cerebro_build_with_cmake)
  _cerebro_step(${CMAKE_COMMAND} -S . -B out -G ${CMAKE_GENERATOR} ${ARGN}
    -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_BUILD_TYPE=Release
    -DCMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE} -DCMAKE_INSTALL_LIBDIR=lib
    -DCMAKE_INSTALL_PREFIX=${prefix} -DCMAKE_POLICY_VERSION_MINIMUM=3.5)
  _cerebro_step(${CMAKE_COMMAND} --build out --config Release --parallel ${cores}
                --target install)
endfunction()

# Files are copied, as `make install` cannot bear a space in a path.
function(_cerebro_build)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  set(make make -j${cores})
  if(CMAKE_CROSSCOMPILING)
    set(host --host=${CMAKE_LIBRARY_ARCHITECTURE})
  endif()
  if(name STREQUAL "abseil")
    _cerebro_build_with_cmake(-DCMAKE_CXX_STANDARD=20 -DABSL_PROPAGATE_CXX_STD=ON)
  elseif(name STREQUAL "capstone")
    _cerebro_build_with_cmake(-DCAPSTONE_ARCHITECTURE_DEFAULT=OFF
      -DCAPSTONE_X86_SUPPORT=ON -DCAPSTONE_ARM64_SUPPORT=ON
      -DCAPSTONE_BUILD_CSTOOL=OFF -DCAPSTONE_BUILD_TESTS=OFF)
  elseif(name STREQUAL "elfutils")
    file(COPY ${source}/libelf/libelf.h ${source}/libelf/gelf.h ${source}/libdw/dwarf.h
         DESTINATION ${prefix}/include)
    file(COPY ${source}/libdw/libdw.h DESTINATION ${prefix}/include/elfutils)
  elseif(name STREQUAL "libmd")
    _cerebro_step(sh configure ${host} --disable-shared)
    _cerebro_step(${make} -C src)
    file(COPY ${source}/src/.libs/libmd.a DESTINATION ${prefix}/lib)
    file(COPY ${source}/include DESTINATION ${prefix})
  elseif(name STREQUAL "nlohmann-json")
    file(COPY ${source}/include DESTINATION ${prefix})
  elseif(name STREQUAL "utfcpp")
    file(COPY ${source}/source/ DESTINATION ${prefix}/include/utf8cpp)
  elseif(name STREQUAL "zlib")
    _cerebro_step(sh configure --static)
    _cerebro_step(${make} libz.a)
    file(COPY ${source}/libz.a DESTINATION ${prefix}/lib)
    file(COPY ${source}/zlib.h ${source}/zconf.h DESTINATION ${prefix}/include)
  endif()
endfunction()

# Installs the library in `prefix`, unless it is there.
function(cerebro_fetch name prefix)
  list(POP_FRONT _cerebro_${name} package place checksum)
  if(EXISTS ${prefix}/${checksum})
    return()
  endif()
  cmake_path(GET place FILENAME file)
  set(tarball ${CEREBRO_DOWNLOADS}/${file})
  set(url ${CEREBRO_MIRROR}/pool/main/${place})
  message(STATUS "Fetching and building ${file}")
  _cerebro_download()
  file(REMOVE_RECURSE ${prefix} ${prefix}.source)
  file(ARCHIVE_EXTRACT INPUT ${tarball} DESTINATION ${prefix}.source)
  file(GLOB source ${prefix}.source/*)
  _cerebro_build()
  file(REMOVE_RECURSE ${prefix}.source)
  file(TOUCH ${prefix}/${checksum})
endfunction()
