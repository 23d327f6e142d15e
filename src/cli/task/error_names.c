#include "cli/task/error_names.h"

#include "base/numbers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* If the message has an index below `count` at `offset`, replaces it with its entry of `ids`, or
 * without ids with its file row in `table`, and returns true. */
static bool replace_index(error_state *error_state, size_t offset, const table *table,
                          const char *const *ids, int64_t count) {
  struct error_state cause = *error_state;
  char *suffix = NULL;
  int64_t index = strtoll(cause.message + offset, &suffix, 10);
  if (!isdigit((unsigned char)cause.message[offset]) || !is_valid_index(index, count)) return false;
  if (ids) {
    error_set_message(error_state, "%.*s'%.100s'%s", (int)offset, cause.message, ids[index],
                      suffix);
  } else {
    error_set_message(error_state, "%.*s%" PRId64 "%s", (int)offset, cause.message,
                      table ? table_get_file_row(table, index) : index, suffix);
  }
  return true;
}

static bool name_node(const table *table, error_state *error_state) {
  const char *message = error_state->message;
  for (const char *number = strstr(message, "node "); number; number = strstr(number, "node ")) {
    number += strlen("node ");
    if (replace_index(error_state, (size_t)(number - message), NULL, table->ids, table->row_count))
      return true;
  }
  return false;
}

/* Names the row or the site that the message starts with. The rows of a graph are edges. */
static bool name_leading_row(call_input input, error_state *error_state) {
  static const char *const site_prefixes[] = {"starting row ", "kept row "};
  const table *sites = input.sites, *rows = input.rows;
  for (int i = 0; i < COUNT_OF(site_prefixes); i++) {
    size_t length = strlen(site_prefixes[i]);
    if (strncmp(error_state->message, site_prefixes[i], length) != 0) continue;
    return replace_index(error_state, length, input.kind < TABLE_MATRIX ? sites : NULL,
                         sites->site_ids, sites->site_count);
  }
  return input.kind != TABLE_EDGES && !rows->is_condensed &&
         strncmp(error_state->message, "row ", strlen("row ")) == 0 &&
         replace_index(error_state, strlen("row "), rows, rows->ids, rows->row_count);
}

void translate_error_indices(call_input input, error_state *error_state) {
  const table_report *report = input.rows->report;
  bool is_final = input.is_grouped || name_leading_row(input, error_state) ||
                  (input.kind == TABLE_EDGES && name_node(input.rows, error_state));
  struct error_state cause = *error_state;
  if (!is_final && report->skipped_row_count > 0 && strstr(cause.message, "row")) {
    error_set_message(error_state,
                      "%s (not counting the rows skipped for a missing value: %" PRId64 ")",
                      cause.message, report->skipped_row_count);
    cause = *error_state;
  }
  if (report->excluded_column_count > 0 && strstr(cause.message, "column")) {
    error_set_message(error_state, "%s (counting only the columns that are used)", cause.message);
  }
}
