find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(inih REQUIRED IMPORTED_TARGET inih)
if(NOT CENTRIK_PORTABLE_WHEEL)
  pkg_check_modules(cairo IMPORTED_TARGET cairo cairo-png cairo-pdf cairo-svg)
endif()

# The commands are a library, so that more than one program can offer them.
file(GLOB command_sources CONFIGURE_DEPENDS *.c args/*.c commands/*.c report/*.c task/*.c)
list(FILTER command_sources EXCLUDE REGEX "/(main|manual)\\.c$")
add_library(centrik_commands STATIC ${command_sources})
target_link_libraries(centrik_commands
                      PUBLIC centrik::centrik centrik_io centrik_base
                      PRIVATE PkgConfig::jansson PkgConfig::inih)
if(cairo_FOUND)
  target_sources(centrik_commands PRIVATE plot/bars.c plot/canvas.c plot/cover.c plot/curves.c
                                          plot/projection.c plot/scatter.c)
  target_link_libraries(centrik_commands PRIVATE PkgConfig::cairo)
else()
  target_sources(centrik_commands PRIVATE plot/without_cairo.c)
endif()

add_executable(centrik_cli main.c)
target_link_libraries(centrik_cli PRIVATE centrik_commands)
set_target_properties(centrik_cli PROPERTIES OUTPUT_NAME centrik)

include(GNUInstallDirs)
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(centrik_manual manual.c)
  target_link_libraries(centrik_manual PRIVATE centrik_commands)
  set_target_properties(centrik_manual PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  set(man_page ${CMAKE_CURRENT_BINARY_DIR}/centrik.1)
  set(completion ${CMAKE_CURRENT_BINARY_DIR}/centrik.bash)
  add_custom_command(OUTPUT ${man_page} ${completion} DEPENDS centrik_manual
                     COMMAND centrik_manual ${man_page} ${completion} VERBATIM)
  add_custom_target(centrik_manual_files ALL DEPENDS ${man_page} ${completion})
  install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${completion} RENAME centrik
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
