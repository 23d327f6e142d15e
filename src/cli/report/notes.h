/* Notes and warnings about the input. */
#ifndef CENTRIK_CLI_REPORT_NOTES_H
#define CENTRIK_CLI_REPORT_NOTES_H

#include "cli/task/task.h"

/* Prints the ignored options, the reader's notes, the used and excluded columns, and the skipped
 * rows. */
centrik_status print_table_notes(task *task);

/* Suggests --standardize if one column has over 90% of the variance in a sample. Collective. */
centrik_status warn_of_dominant_column(task *task);

/* Warns if a center lacks a third of its values, which makes it close to many rows under Gower's
 * distance. */
centrik_status warn_of_incomplete_center(task *task);

#endif
