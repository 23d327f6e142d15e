# A sanitized library cannot be loaded by the ordinary programs that these tests build.
if(CENTRIK_SANITIZE OR NOT has_pytest OR NOT TARGET centrik_cli)
  return()
endif()

set(environment CENTRIK_BUILD_DIR=${PROJECT_BINARY_DIR} CMAKE_COMMAND=${CMAKE_COMMAND})
centrik_add_pytest(install_native FILES test_native.py test_readme.py ENVIRONMENT ${environment})
centrik_add_pytest(install_pip FILES test_pip.py ENVIRONMENT ${environment})
set_tests_properties(install_native install_pip PROPERTIES LABELS install)
