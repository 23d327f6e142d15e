
#include "io/table/lists/row_list.h"

#include "io/file/number.h"
#include "io/format/option_ids.h"
#include "io/table/columns/name_set.h"
#include "io/table/lists/list_file.h"

#include <string.h>

static centrik_status add_nonempty_fields(cursor fields, list *list) {
  while (fields.position < fields.end) {
    field field = cursor_read_field(&fields);
    if (field_get_length(&field) == 0) continue;
    TRY(field_append_text(list->text, &field));
    list->count++;
  }
  return CENTRIK_OK;
}

static centrik_status read_row_names(arena *arena, window *window, list *list) {
  (void)arena;
  for (cursor fields;; window_consume(window, fields.end)) {
    TRY(window_peek_records(window, (dialect){',', window->newline, '.', QUOTES_YES}, CHUNK_BYTES,
                            &fields));
    if (fields.position == fields.end) return CENTRIK_OK;
    TRY(add_nonempty_fields(fields, list));
  }
}

/* Updates `rows` for the ids that match a row once a formula's escape is removed. */
static centrik_status locate_escaped_ids(arena *arena, const table *table, const char *const *ids,
                                         int64_t count, int64_t *rows) {
  const char **unescaped = NULL;
  int64_t *matches = NULL;
  ALLOCATE(arena, unescaped, count);
  ALLOCATE(arena, matches, count);
  for (int64_t i = 0; i < count; i++) unescaped[i] = skip_formula_escape(ids[i]);
  TRY(locate_names(arena, table->site_ids, table->site_count, unescaped, count, matches));
  for (int64_t i = 0; i < count; i++) {
    if (unescaped[i] != ids[i] && matches[i] != NAME_ABSENT)
      rows[i] = rows[i] == NAME_ABSENT ? matches[i] : NAME_REPEATED;
  }
  return CENTRIK_OK;
}

static centrik_status find_rows_by_id(arena *arena, const table *table, const char *option,
                                      const char *const *ids, int64_t count, bool may_be_escaped,
                                      int64_t *rows) {
  TRY(locate_names(arena, table->site_ids, table->site_count, ids, count, rows));
  if (may_be_escaped) TRY_SCOPED(arena, locate_escaped_ids(arena, table, ids, count, rows));
  for (int64_t i = 0; i < count; i++) {
    if (rows[i] >= 0) continue;
    const char *absent =
        table->skipped_rows.count ? "no row without a missing value has" : "no row has";
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA, "%s: %s the id '%s'", option,
                rows[i] == NAME_ABSENT ? absent : "several rows have", ids[i]);
  }
  return CENTRIK_OK;
}

static centrik_status find_row_by_number(error_state *error_state, const table *table,
                                         const char *option, const char *text, int64_t *row) {
  int64_t file_rows = table->site_count + table->skipped_rows.count;
  double number = 0;
  const char *end = text + strlen(text);
  if (scan_number(text, end, '.', &number) != end || number < 0 || number > 1e18 ||
      number != (double)(int64_t)number) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "%s: '%s' is not a row number; " IO_OPTION_ID " names rows by a column", option,
                text);
  }
  if (number >= (double)file_rows) {
    return FAIL(error_state, CENTRIK_ERROR_DATA, "%s: there is no row %s; the rows are 0 to %lld",
                option, text, (long long)file_rows - 1);
  }
  *row = table_get_kept_row(table, (int64_t)number);
  if (*row >= 0) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DATA, "%s: row %s is skipped, as it has a missing value",
              option, text);
}

centrik_status table_find_rows(arena *arena, const table *table, const char *option,
                               const char *list, centrik_row_list *rows) {
  struct list items = {.path = list + 1};
  TRY(byte_buffer_create(arena, &items.text));
  if (*list == '@') {
    TRY_SCOPED(arena, read_list_file(arena, read_row_names, &items));
  } else {
    const char *line = arena_format(arena, "%s\n", list);
    if (!line) return CENTRIK_ERROR_MEMORY;
    TRY(add_nonempty_fields((cursor){.dialect = {',', '\n', '.', QUOTES_YES},
                                     .position = line,
                                     .end = line + strlen(line)},
                            &items));
  }
  if (items.count == 0)
    return FAIL(arena->error_state, CENTRIK_ERROR_ARGUMENT, "%s lists no rows", option);
  const char **names = NULL;
  int64_t *result = NULL;
  TRY(byte_buffer_list_strings(arena, items.text, items.count, &names));
  ALLOCATE(arena, result, items.count);
  *rows = (centrik_row_list){result, items.count};
  if (table->site_ids && !items.is_binary)
    return find_rows_by_id(arena, table, option, names, items.count, *list == '@', result);
  for (int64_t i = 0; i < items.count; i++)
    TRY(find_row_by_number(arena->error_state, table, option, names[i], &result[i]));
  return CENTRIK_OK;
}
