/* Detects that a TABLE_POINTS input is a table of locations: its only two selected columns are
 * named as latitude and longitude, and all their values are degrees. Each function then converts it
 * to TABLE_COORDINATES, with latitude first. */
#ifndef CENTRIK_IO_TABLE_COORDINATES_H
#define CENTRIK_IO_TABLE_COORDINATES_H

#include "io/table/table.h"

/* For a loaded table. Collective. */
centrik_status table_detect_coordinates(arena *arena, table *table, bool *is_detected);

/* For a reader that has yielded no block. If can_read_twice, a separate pass checks the values;
 * otherwise the names decide, and the reader rejects a value that is out of range. */
centrik_status reader_detect_coordinates(arena *arena, reader *reader, bool can_read_twice,
                                         bool *is_detected);

#endif
