if(NOT TARGET centrik_cli)
  return()
endif()

set(CENTRIK_TEST_DUCKDB "" CACHE FILEPATH "A second version of DuckDB's library to test Parquet on")
if(DUCKDB_LIBRARY AND DUCKDB_INCLUDE_DIR)
  set(duckdb_libraries ${DUCKDB_LIBRARY}:${CENTRIK_TEST_DUCKDB})
endif()

file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(suite ${suites})
  string(REGEX REPLACE "^(.*/)?test_(.*)\\.py$" "cli_\\2" name ${suite})
  centrik_add_pytest(${name} FILES ${suite}
                     ENVIRONMENT CENTRIK_PROGRAM=$<TARGET_FILE:centrik_cli>
                                 CENTRIK_MODEL_LIBRARY=$<TARGET_FILE:centrik_model>
                                 CENTRIK_TEST_DUCKDB=${duckdb_libraries}
                                 CENTRIK_MANUAL_DIR=${PROJECT_BINARY_DIR}/src/cli)
endforeach()

centrik_add_test(config_file SOURCES test_config_file.c LIBRARIES centrik_commands)
centrik_add_test(speedup_advice SOURCES test_speedup_advice.c LIBRARIES centrik_commands)
