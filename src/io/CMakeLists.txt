# Tables, results and models as files. Knows no device and does not link the library.
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

file(GLOB_RECURSE io_sources CONFIGURE_DEPENDS *.c)
list(FILTER io_sources EXCLUDE REGEX "/model_library\\.c$|/io/parquet/[^/]*$")
add_library(centrik_io STATIC ${io_sources})
target_include_directories(centrik_io PUBLIC ${JANSSON_INCLUDE_DIR})
target_link_libraries(centrik_io PUBLIC centrik_base ZLIB::ZLIB Iconv::Iconv ${JANSSON_LIBRARY}
                      PRIVATE PkgConfig::minizip PkgConfig::zstd)

# DuckDB is optional. It is not linked: the first Parquet file loads it from where it is now.
find_library(DUCKDB_LIBRARY duckdb)
find_path(DUCKDB_INCLUDE_DIR duckdb.h)
if(DUCKDB_LIBRARY AND DUCKDB_INCLUDE_DIR AND NOT CENTRIK_PORTABLE_WHEEL)
  set(parquet_sources parquet/database.c parquet/parquet_format.c parquet/parquet_writer.c)
  target_sources(centrik_io PRIVATE ${parquet_sources})
  set_source_files_properties(${parquet_sources} PROPERTIES
                              COMPILE_OPTIONS -idirafter${DUCKDB_INCLUDE_DIR}
                              COMPILE_DEFINITIONS DUCKDB_LIBRARY_PATH="${DUCKDB_LIBRARY}")
  target_link_libraries(centrik_io PRIVATE ${CMAKE_DL_LIBS})
else()
  message(STATUS "Parquet is left out: DuckDB's C library is not in CMAKE_PREFIX_PATH")
  target_sources(centrik_io PRIVATE parquet/without_duckdb.c)
endif()

# Model files for C and Python. The linker takes only the objects that they need from centrik_io.
add_library(centrik_model SHARED model/model_library.c)
add_library(centrik::centrik_model ALIAS centrik_model)
target_link_libraries(centrik_model PRIVATE centrik_io)
target_include_directories(centrik_model PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(centrik_model PROPERTIES VERSION ${CENTRIK_ABI_VERSION}.${PROJECT_VERSION}
                      SOVERSION ${CENTRIK_ABI_VERSION})
