cmake_minimum_required(VERSION 3.18)
project(consumer C CXX)
find_package(centrik 0.1 REQUIRED)

configure_file(pairs.c pairs.cpp COPYONLY)
add_executable(pairs_c pairs.c)
add_executable(pairs_cpp ${PROJECT_BINARY_DIR}/pairs.cpp)
# pairs.c initializes only the first fields of centrik_matrix, as source written for 0.1 does.
foreach(program pairs_c pairs_cpp)
  target_compile_options(${program} PRIVATE -Wall -Wextra -Wpedantic -Werror
                         -Wno-missing-field-initializers)
  target_link_libraries(${program} PRIVATE centrik::centrik)
endforeach()
