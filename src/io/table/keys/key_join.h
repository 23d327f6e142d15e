/* Matches the entries of a side file, such as weights or labels, to the rows of a table.
 *
 * Without ids on both sides, or with identical sequences of them, entry i belongs to file row i.
 * Otherwise each row takes the entry with its id, and a missing, extra or repeated id is an error.
 * The ids of skipped rows are unknown, so each such row allows one extra entry. */
#ifndef CENTRIK_IO_TABLE_KEYS_KEY_JOIN_H
#define CENTRIK_IO_TABLE_KEYS_KEY_JOIN_H

#include "io/table/columns/name_set.h"

typedef struct side_file {
  const char *path;
  const char *noun; /* for messages: "value" or "label" */
  int64_t entry_count;
  const char *ids;       /* entry_count consecutive strings, or NULL */
  const char *key_name;  /* the header of those; NULL without one */
  bool is_key_uncertain; /* the ids are ignored if no row has one of them */
} side_file;

/* The column of a table that has its ids. */
typedef struct table_key {
  const char *name; /* NULL without a header, and for node names */
  bool is_implicit; /* it was chosen for the side file, and not by the user */
} table_key;

typedef struct key_join {
  side_file file;
  error_state *error_state;
  bool uses_ids;
  bool is_reordered; /* some row's id differs from that of the entry at its position */
  name_set ids;
  int64_t *id_indices;     /* per entry: the index of its id in `ids` */
  int64_t *first_entries;  /* per id */
  bool *is_used;           /* per entry */
  const char *repeated_id; /* one that several entries have, or NULL */
  bool has_integer_ids, has_row_numbers;
  byte_buffer *normalized_id;
} key_join;

centrik_status key_join_init(arena *arena, side_file file, key_join *join);

/* Sets join->uses_ids from the ids of all rows, or of the first ones if no more are known. Ids
 * that may be unrelated, such as the row numbers that pandas and R write, must occur among them. */
centrik_status key_join_select_mode(key_join *join, table_key key, const char *const *row_ids,
                                    int64_t row_count);

/* Sets *entry to the entry of a kept row. Past the end of a file without ids it is -1, and
 * key_join_finish fails. `id` is read only if join->uses_ids. */
centrik_status key_join_match_row(key_join *join, int64_t file_row, const char *id, int64_t *entry);

/* Call it after the last row, to reject a wrong count and extra or repeated ids. */
centrik_status key_join_finish(const key_join *join, int64_t file_row_count,
                               int64_t skipped_row_count);

#endif
