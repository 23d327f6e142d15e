/* Writes the coordinates of centers. */
#ifndef CENTRIK_IO_WRITE_CENTERS_H
#define CENTRIK_IO_WRITE_CENTERS_H

#include "io/file/output.h"
#include "io/format/table_options.h"

/* Writes k x columns->count values in precision `type`: as .npy, .fvecs or .fbin if the path has
 * that extension, else as CSV. Does nothing if `output` is NULL. */
centrik_status write_centers(output *output, const column_set *columns, centrik_type type,
                             const double *centers, int64_t k);

/* As write_centers, for centers in the encoded form of `columns`. CSV gets one field for each of
 * those columns, with a category by name. Unless group_fields is NULL, CSV starts with a column of
 * them: its heading, then the group of each center. */
centrik_status write_encoded_centers(output *output, const column_set *columns,
                                     const encoding *encoding, const char *const *group_fields,
                                     centrik_type type, const double *centers, int64_t k);

#endif
