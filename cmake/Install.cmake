# What `cmake --install` and `cpack` deliver. Every installed file finds the others by a relative
# path, so the tree works under any prefix and can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS centrik EXPORT centrik INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_SOURCE_DIR}/include/centrik.h TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)

if(TARGET centrik_model)
  install(TARGETS centrik_model EXPORT centrik INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(FILES ${PROJECT_SOURCE_DIR}/include/centrik_model.h TYPE INCLUDE)
endif()

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
if(TARGET centrik_cli)
  set_target_properties(centrik_cli PROPERTIES INSTALL_RPATH ${origin}/${bin_to_lib})
  install(TARGETS centrik_cli)
endif()

# A component of its own, which the .deb leaves out: that must not depend on MPI.
if(TARGET centrik_mpi)
  set_target_properties(centrik_mpi PROPERTIES INSTALL_RPATH ${origin})
  install(TARGETS centrik_mpi LIBRARY COMPONENT mpi)
  install(FILES ${PROJECT_SOURCE_DIR}/include/centrik_mpi.h TYPE INCLUDE COMPONENT mpi)
endif()
if(TARGET centrik_mpi_cli)
  set_target_properties(centrik_mpi_cli PROPERTIES INSTALL_RPATH ${origin}/${bin_to_lib})
  install(TARGETS centrik_mpi_cli RUNTIME COMPONENT mpi)
endif()

# find_package(centrik). The library's own dependencies are private, so the export is all it takes.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/centrik)
install(EXPORT centrik NAMESPACE centrik:: FILE centrikConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(centrikConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/centrikConfigVersion.cmake DESTINATION ${package_dir})

# pkg-config
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/centrik.pc.in centrik.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/centrik.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The .deb. apt adds PoCL unless some OpenCL runtime is installed already.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The centrik authors")
set(CPACK_PACKAGE_DESCRIPTION "The centrik command, and the C library with its header.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};centrik;Unspecified;/")
include(CPack)
