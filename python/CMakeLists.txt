# The package as links in the build tree, for PYTHONPATH=build/python.
set(package ${CMAKE_CURRENT_BINARY_DIR}/centrik)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/centrik centrik/*.py)
foreach(module IN LISTS modules)
  get_filename_component(directory ${package}/${module} DIRECTORY)
  file(MAKE_DIRECTORY ${directory})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/centrik/${module} ${package}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcentrik${CMAKE_SHARED_LIBRARY_SUFFIX}
     ${package}/libcentrik.so SYMBOLIC)
file(CREATE_LINK ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcentrik_model${CMAKE_SHARED_LIBRARY_SUFFIX}
     ${package}/libcentrik_model.so SYMBOLIC)

if(NOT SKBUILD)
  return()
endif()

# A wheel cannot hold links, so its libraries have no version in their names.
foreach(target centrik centrik_model centrik_cli)
  if(TARGET ${target})
    set_property(TARGET ${target} PROPERTY VERSION)
    set_property(TARGET ${target} PROPERTY SOVERSION)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN)
    install(TARGETS ${target} DESTINATION centrik COMPONENT python)
  endif()
endforeach()
if(TARGET centrik_cli)
  install(PROGRAMS scripts/centrik DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()

# The licences of the libraries that auditwheel copies into the wheel.
if(CENTRIK_PORTABLE_WHEEL)
  foreach(name ocl-icd-opencl-dev libjansson-dev libinih-dev libminizip-dev libzstd-dev)
    get_filename_component(licence_path /usr/share/doc/${name}/copyright REALPATH)
    install(FILES ${licence_path} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME ${name}.txt
            COMPONENT python)
  endforeach()
endif()
