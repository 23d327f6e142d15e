if(NOT TARGET centrik_mpi OR NOT MPIEXEC_EXECUTABLE)
  if(CENTRIK_REQUIRE_TESTS)
    message(FATAL_ERROR "The tests need MPI")
  endif()
  return()
endif()

# Open MPI's settings for more ranks than cores, with no traffic off this machine. It keeps memory
# until the process ends, in modules that it unloads first, so leaks cannot be told from ours.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_plm=isolated
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
    OMPI_MCA_oob_tcp_if_include=lo LSAN_OPTIONS=detect_leaks=0)

if(TARGET cmocka)
  add_executable(test_ranks test_ranks.c)
  target_include_directories(test_ranks PRIVATE ../library)
  target_sources(test_ranks PRIVATE ${PROJECT_SOURCE_DIR}/src/mpi/join.c
                                    ${PROJECT_SOURCE_DIR}/src/mpi/node_partition.c
                                    ${PROJECT_SOURCE_DIR}/src/mpi/transport.c)
  target_link_libraries(test_ranks PRIVATE library_test_support centrik_objects MPI::MPI_C)
  set_target_properties(test_ranks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  foreach(ranks 1 2 3 5)
    centrik_add_command_test(ranks_${ranks} ENVIRONMENT ${mpi_environment}
                             COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:test_ranks>)
    set_tests_properties(ranks_${ranks} PROPERTIES RESOURCE_LOCK mpi)
  endforeach()
endif()

if(TARGET cmocka)
  centrik_add_test(node_partition LIBRARIES centrik_base
                   SOURCES test_node_partition.c ${PROJECT_SOURCE_DIR}/src/mpi/node_partition.c)
endif()

if(TARGET centrik_mpi_cli)
  centrik_add_pytest(mpi_command FILES test_command.py
                     ENVIRONMENT ${mpi_environment} MPIEXEC=${MPIEXEC_EXECUTABLE}
                                 CENTRIK_PROGRAM=$<TARGET_FILE:centrik_cli>)
endif()
