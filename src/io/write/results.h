/* Writes one value per row or center: as .npy if the path has that extension, else one per line.
 * Each function does nothing for a NULL output. */
#ifndef CENTRIK_IO_WRITE_RESULTS_H
#define CENTRIK_IO_WRITE_RESULTS_H

#include "io/file/output.h"
#include "io/table/table.h"

/* `labels` has one entry per kept row; the file gets one per file row, with -1 for a skipped
 * row. */
centrik_status write_labels(output *output, const table *table, const int32_t *labels);

/* As write_labels, with NaN for a skipped row. */
centrik_status write_distances(output *output, const table *table, const double *distances);

/* As those two, with result->neighbor_count values per row: a 2-D array, or CSV or TSV. */
centrik_status write_neighbors(output *labels, output *distances, const table *table,
                               const centrik_result *result);

/* Writes `ids` to a text file if it is not NULL; otherwise, and always to .npy, writes
 * file_rows. */
centrik_status write_center_rows(output *output, const int64_t *file_rows, const char *const *ids,
                                 int64_t count);

#endif
