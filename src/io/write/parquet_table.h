/* Writes the input table as Parquet, with added columns. Parquet input keeps its types; the columns
 * of other input get the narrowest type that holds all their values. */
#ifndef CENTRIK_IO_WRITE_PARQUET_TABLE_H
#define CENTRIK_IO_WRITE_PARQUET_TABLE_H

#include "io/parquet/parquet.h"
#include "io/table/table.h"

/* Fails if two of the source's column names and `added_name` are equal apart from case, which
 * DuckDB cannot write. */
centrik_status check_parquet_names(const read_context *context, const source *source,
                                   const char *added_name);

/* `added` has a row for each file row. */
centrik_status write_parquet_table(arena *arena, output *output, const table *table,
                                   const parquet_columns *added);

#endif
