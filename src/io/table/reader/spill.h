/* Rows in temporary files. The library narrows float64 rows to float32 as it reads them, so also
 * keeping them in memory would triple the memory of a job. */
#ifndef CENTRIK_IO_TABLE_READER_SPILL_H
#define CENTRIK_IO_TABLE_READER_SPILL_H

#include "base/arena.h"

typedef struct spill spill;

/* Creates a spill with writer_count files, each of which one thread may write. `name` is the
 * input's, for messages. */
centrik_status spill_create(arena *arena, const char *name, int64_t column_count, int writer_count,
                            spill **created);

/* Writes `count` values to the file of writer_index, as float32 if is_float32_exact. They get
 * their position in the table from the next spill_append with that index. */
centrik_status spill_write(spill *spill, int writer_index, const double *values, int64_t count,
                           bool is_float32_exact, error_state *error_state);

/* Appends `count` values to the table. Writes them first unless spill_write already has. Not
 * thread-safe. */
centrik_status spill_append(spill *spill, int writer_index, const double *values, int64_t count,
                            bool is_float32_exact);

/* Sets the type that spill_read yields, initially float64. It must represent every value. */
void spill_set_type(spill *spill, centrik_type type);

/* Reads rows; `user` is the spill. */
centrik_read_fn spill_read;

#endif
