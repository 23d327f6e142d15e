cmake_minimum_required(VERSION 3.18)
project(centrik VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "k-means, k-medoids and k-center clustering on any OpenCL device")

# The SONAME of the libraries. It rises when programs must be recompiled.
set(CENTRIK_ABI_VERSION 1)

option(CENTRIK_BUILD_CLI "Build the centrik command" ON)
option(CENTRIK_BUILD_MPI "Build libcentrik_mpi and centrik-mpi, if MPI is installed" ON)
option(CENTRIK_BUILD_TESTS "Build the tests, if cmocka is installed" ON)
option(CENTRIK_PORTABLE_WHEEL "Build for scripts/build-wheel: no optional library" OFF)
option(CENTRIK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Contraction would make the host's arithmetic, and so results, depend on the machine.
add_compile_options(-Wall -Wextra -Wpedantic -Wvla -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE)
if(CENTRIK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=address,undefined)
endif()

if(CENTRIK_BUILD_MPI AND NOT SKBUILD)
  find_package(MPI QUIET COMPONENTS C)
endif()

include(cmake/Dependencies.cmake)
add_subdirectory(src)
add_subdirectory(python)
if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()

if(CENTRIK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
