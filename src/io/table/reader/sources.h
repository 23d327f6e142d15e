/* Opens the files of a reader. */
#ifndef CENTRIK_IO_TABLE_READER_SOURCES_H
#define CENTRIK_IO_TABLE_READER_SOURCES_H

#include "io/table/reader/reader_state.h"

/* Opens the next path, reads its schema, and assigns the roles of its columns. */
centrik_status open_next_source(reader *reader);

/* Determines whether every file is an array with random access. Opens the files up to the first one
 * that is not. */
centrik_status check_random_access(reader *reader, bool *is_random_access);

/* Returns the type to load the rows in: the compact type that all opened files have, or else the
 * report's type. */
centrik_type select_row_type(const reader *reader);

#endif
