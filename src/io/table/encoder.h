/* Applies an encoding to a loaded table: category codes or one-hot columns, and column means in
 * place of missing values. */
#ifndef CENTRIK_IO_TABLE_ENCODER_H
#define CENTRIK_IO_TABLE_ENCODER_H

#include "io/table/table.h"

/* Sets table->report->encoding, from a model or else from all rows of table->matrix. Unless it
 * changes no value, the matrix becomes a callback that encodes the rows as they are read. */
centrik_status table_encode(arena *arena, table *table);

#endif
