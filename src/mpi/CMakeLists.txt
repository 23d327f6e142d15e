add_library(centrik_mpi SHARED join.c node_partition.c transport.c)
add_library(centrik::centrik_mpi ALIAS centrik_mpi)
target_link_libraries(centrik_mpi PUBLIC centrik MPI::MPI_C PRIVATE centrik_base)
set_target_properties(centrik_mpi PROPERTIES VERSION ${CENTRIK_ABI_VERSION}.${PROJECT_VERSION}
                      SOVERSION ${CENTRIK_ABI_VERSION})

if(TARGET centrik_commands)
  add_executable(centrik_mpi_cli main.c node_partition.c transport.c)
  target_link_libraries(centrik_mpi_cli PRIVATE centrik_commands centrik_mpi)
  set_target_properties(centrik_mpi_cli PROPERTIES OUTPUT_NAME centrik-mpi)
endif()
