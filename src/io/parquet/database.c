#include "io/parquet/database.h"

#include "base/numbers.h"
#include "io/parquet/parquet.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define LIBRARY_VARIABLE "CENTRIK_DUCKDB_LIBRARY"
#define DESCRIPTOR_PREFIX "/dev/fd/"

duckdb_functions duckdb;
static char load_error[512];

static void load_library(void) {
#define LIST_SYMBOL(name) {"duckdb_" #name, &duckdb.name},
  static const struct {
    const char *name;
    void *pointer;
  } symbols[] = {FOR_EACH_DUCKDB_FUNCTION(LIST_SYMBOL)};
  const char *path = getenv(LIBRARY_VARIABLE);
  bool has_path = path && *path;
  void *library = dlopen(has_path ? path : DUCKDB_LIBRARY_PATH, RTLD_LAZY);
  if (!library && !has_path) library = dlopen(strrchr(DUCKDB_LIBRARY_PATH, '/') + 1, RTLD_LAZY);
  void *address = library;
  for (int i = 0; address && i < COUNT_OF(symbols); i++) {
    address = dlsym(library, symbols[i].name);
    memcpy(symbols[i].pointer, (const void *)&address, sizeof address);
  }
  if (!address) (void)snprintf(load_error, sizeof load_error, "%s", dlerror());
}

centrik_status parquet_load_library(error_state *error_state, centrik_status status,
                                    const char *subject) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_library);
  if (!load_error[0]) return CENTRIK_OK;
  return FAIL(error_state, status,
              "%s: Parquet needs DuckDB's C library, 0.10 or later: install it, such as "
              "conda-forge's libduckdb, and set " LIBRARY_VARIABLE " to its path (%s)",
              subject, load_error);
}

/* Reports the first line of DuckDB's `message`, without the number of a descriptor in it. */
static centrik_status report_failure(const database *database, const char *message) {
  if (!message) message = "DuckDB gave no reason";
  const char *end = message + strcspn(message, "\n"), *path = strstr(message, DESCRIPTOR_PREFIX);
  const char *rest = end;
  if (path && path < end) {
    rest = path + strlen(DESCRIPTOR_PREFIX);
    rest += strspn(rest, "0123456789");
  } else {
    path = end;
  }
  return FAIL(database->error_state, database->failure_status, "%s (%.*s%s%.*s)",
              database->failure_prefix, (int)(path - message), message, path < end ? "..." : "",
              (int)(end - rest), rest);
}

static void close_database(void *resource) {
  database *database = resource;
  duckdb.disconnect(&database->connection);
  duckdb.close(&database->handle);
}

static bool has_setting(const char *name) {
  const char *candidate = NULL, *description = NULL;
  for (size_t i = 0; duckdb.get_config_flag(i, &candidate, &description) == DuckDBSuccess; i++) {
    if (strcmp(candidate, name) == 0) return true;
  }
  return false;
}

centrik_status database_open(arena *arena, database *database) {
  /* A streamed scan is sequential; with more threads, the caller would spin while it waits. */
  const char *const settings[][2] = {{"autoinstall_known_extensions", "false"},
                                     {"autoload_known_extensions", "false"},
                                     {"temp_directory", ""},
                                     {"threads", "1"}};
  duckdb_config config = NULL;
  char *message = NULL;
  TRY(arena_defer(arena, close_database, database));
  bool is_open = duckdb.create_config(&config) == DuckDBSuccess;
  for (int i = 0; is_open && i < COUNT_OF(settings); i++)
    is_open = duckdb.set_config(config, settings[i][0], settings[i][1]) == DuckDBSuccess;
  /* Versions that have this cache would keep the entire file in memory. */
  if (is_open && has_setting("enable_external_file_cache"))
    is_open = duckdb.set_config(config, "enable_external_file_cache", "false") == DuckDBSuccess;
  is_open = is_open &&
            duckdb.open_ext(NULL, &database->handle, config, &message) == DuckDBSuccess &&
            duckdb.connect(database->handle, &database->connection) == DuckDBSuccess;
  centrik_status status = is_open ? CENTRIK_OK : report_failure(database, message);
  duckdb.destroy_config(&config);
  duckdb.free(message);
  return status;
}

centrik_status get_parquet_descriptor(arena *arena, stream *stream, int *descriptor) {
  input_file file;
  TRY(stream_get_seekable_file(arena, stream, &file));
  if (file.start_offset > 0) TRY(stream_spool(arena, stream, INT64_MAX, &file));
  *descriptor = file.descriptor;
  return CENTRIK_OK;
}

static void destroy_query(void *resource) {
  query *query = resource;
  duckdb.destroy_data_chunk(&query->chunk);
  duckdb.destroy_result(&query->result);
  duckdb.destroy_prepare(&query->statement);
}

static centrik_status execute_query(query *query, duckdb_pending_result *pending) {
  if (duckdb.pending_prepared_streaming(query->statement, pending) != DuckDBSuccess)
    return report_failure(query->database, duckdb.pending_error(*pending));
  if (duckdb.execute_pending(*pending, &query->result) == DuckDBSuccess) return CENTRIK_OK;
  return report_failure(query->database, duckdb.result_error(&query->result));
}

centrik_status query_start(arena *arena, const database *database, const char *sql,
                           query **started) {
  query *query = NULL;
  if (!sql) return CENTRIK_ERROR_MEMORY;
  ALLOCATE(arena, query, 1);
  query->database = database;
  *started = query;
  TRY(arena_defer(arena, destroy_query, query));
  if (duckdb.prepare(database->connection, sql, &query->statement) != DuckDBSuccess)
    return report_failure(database, duckdb.prepare_error(query->statement));
  duckdb_pending_result pending = NULL;
  centrik_status status = execute_query(query, &pending);
  duckdb.destroy_pending(&pending);
  return status;
}

centrik_status query_fetch_chunk(query *query) {
  duckdb.destroy_data_chunk(&query->chunk);
  query->chunk = duckdb.stream_fetch_chunk(query->result);
  query->row_count = query->chunk ? (int64_t)duckdb.data_chunk_get_size(query->chunk) : 0;
  const char *message = duckdb.result_error(&query->result);
  return message ? report_failure(query->database, message) : CENTRIK_OK;
}

centrik_status append_sql(byte_buffer *sql, const char *format, ...) {
  enum { MAX_FRAGMENT_BYTES = 256 };
  TRY(byte_buffer_reserve(sql, MAX_FRAGMENT_BYTES));
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(sql->bytes + sql->size, MAX_FRAGMENT_BYTES, format, arguments);
  va_end(arguments);
  sql->size += strlen(sql->bytes + sql->size);
  return CENTRIK_OK;
}
