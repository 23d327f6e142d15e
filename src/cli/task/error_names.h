/* Restates the library's errors in terms of the input files. */
#ifndef CENTRIK_CLI_TASK_ERROR_NAMES_H
#define CENTRIK_CLI_TASK_ERROR_NAMES_H

#include "io/table/table.h"

typedef struct call_input {
  const table *rows;
  const table *sites; /* that of the candidate centers, which may be `rows` */
  table_kind kind;
  bool is_grouped; /* an index then counts the rows of one group */
} call_input;

/* Replaces the index of a row, site or node in the error message with its id or file row.
 * For other indices and counts, appends that they exclude skipped rows and unused columns. */
void translate_error_indices(call_input input, error_state *error_state);

#endif
