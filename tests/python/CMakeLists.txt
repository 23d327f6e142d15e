# Python cannot load a sanitized library.
if(CENTRIK_SANITIZE)
  return()
endif()

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python)
if(TARGET centrik_cli)
  list(APPEND environment CENTRIK_PROGRAM=$<TARGET_FILE:centrik_cli>)
endif()
centrik_add_pytest(python FILES ${files} ENVIRONMENT ${environment})
