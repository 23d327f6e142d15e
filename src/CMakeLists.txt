find_package(Threads REQUIRED)

# Errors, arenas, threads and collectives: shared by the library and the command.
file(GLOB_RECURSE base_sources CONFIGURE_DEPENDS base/*.c comm/*.c)
add_library(centrik_base STATIC ${base_sources})
target_include_directories(centrik_base PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(centrik_base PUBLIC Threads::Threads m)

set(cl_dir ${PROJECT_SOURCE_DIR}/cl)
set(embed_script ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake)
file(GLOB_RECURSE cl_files CONFIGURE_DEPENDS ${cl_dir}/*)
add_custom_command(OUTPUT kernel_sources.c BYPRODUCTS kernel_ids.h
                   COMMAND ${CMAKE_COMMAND} -DCL_DIR=${cl_dir} -P ${embed_script}
                   DEPENDS ${cl_files} ${embed_script})
set_source_files_properties(kernel_sources.c PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

# Tests link these objects, to reach what the shared library hides.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
     checkpoint/*.c device/*.c data/*.c ops/*.c cluster/*.c api/*.c diagnostics/*.c)
add_library(centrik_objects OBJECT ${library_sources} kernel_sources.c)
target_include_directories(centrik_objects PUBLIC ${cl_dir} ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(centrik_objects PRIVATE CENTRIK_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(centrik_objects PUBLIC centrik_base OpenCL::OpenCL ${CMAKE_DL_LIBS})

add_library(centrik SHARED)
add_library(centrik::centrik ALIAS centrik)
target_link_libraries(centrik PRIVATE centrik_objects)
target_include_directories(centrik PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(centrik PROPERTIES VERSION ${CENTRIK_ABI_VERSION}.${PROJECT_VERSION}
                      SOVERSION ${CENTRIK_ABI_VERSION})

if(CENTRIK_BUILD_CLI)
  add_subdirectory(io)
  add_subdirectory(cli)
endif()
if(MPI_C_FOUND)
  add_subdirectory(mpi)
endif()
