/* Writes the input table with columns appended. Text is read a second time and copied
 * byte for byte. */
#ifndef CENTRIK_IO_WRITE_LABELLED_TABLE_H
#define CENTRIK_IO_WRITE_LABELLED_TABLE_H

#include "io/file/output.h"
#include "io/table/table.h"
#include "io/write/added_columns.h"

/* Fails if the table already has a column with a name of `added`, or if its files cannot be
 * concatenated. Also fails if `output`, which may be NULL, is named .tsv and the text has another
 * delimiter. Call it before the fit, so that the error comes early. */
centrik_status check_labelled_table(const output *output, const table *table,
                                    const added_columns *added);

/* A skipped row gets the label -1, the distance NaN and no center. The table must have been loaded
 * with is_rereadable. Does nothing if `output` is NULL. */
centrik_status write_labelled_table(output *output, const table *table, const added_columns *added);

#endif
