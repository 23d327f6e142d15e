/* Detects the columns of a text matrix whose numbers are names, and not costs. */
#ifndef CENTRIK_IO_TABLE_COSTS_NUMERIC_KEYS_H
#define CENTRIK_IO_TABLE_COSTS_NUMERIC_KEYS_H

#include "io/table/table.h"

/* Converts a loaded TABLE_MATRIX whose first two columns list every pair as a long table, and makes
 * a first column that names the rows its ids. Fails if that column may be either. */
centrik_status extract_numeric_keys(arena *arena, table *table);

#endif
