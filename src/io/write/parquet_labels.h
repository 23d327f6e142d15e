/* The labelled table of labelled_table.h as Parquet. */
#ifndef CENTRIK_IO_WRITE_PARQUET_LABELS_H
#define CENTRIK_IO_WRITE_PARQUET_LABELS_H

#include "io/file/output.h"
#include "io/table/table.h"
#include "io/write/added_columns.h"

/* If is_per_point, a column of node names or row numbers replaces the input's columns. */
centrik_status write_parquet_labels(arena *arena, output *output, const table *table,
                                    const added_columns *added, bool is_per_point);

#endif
