/* Replaces the other files of this directory in a build without DuckDB. */
#include "io/parquet/parquet.h"

centrik_status parquet_load_library(error_state *error_state, centrik_status status,
                                    const char *subject) {
  return FAIL(error_state, status,
              "%s: Parquet needs a build with DuckDB: install its C library, such as conda-forge's "
              "libduckdb-devel, and build again with that prefix in CMAKE_PREFIX_PATH",
              subject);
}

static centrik_status open_parquet(const open_request *request, source *source) {
  return parquet_load_library(request->context->arena->error_state, CENTRIK_ERROR_DATA,
                              source->file.name);
}

const table_format parquet_table_format = {.probe = is_parquet_file, .open = open_parquet};

centrik_status parquet_write(arena *arena, output *output, const parquet_content *content) {
  (void)content;
  return parquet_load_library(arena->error_state, CENTRIK_ERROR_ARGUMENT, output_get_path(output));
}
