/* The file that stores a journal's entries, with the identity of the fit that wrote them. */
#ifndef CENTRIK_CHECKPOINT_CHECKPOINT_H
#define CENTRIK_CHECKPOINT_CHECKPOINT_H

#include "base/arena.h"

typedef struct journal_identity {
  uint64_t data;    /* a digest of the rows and weights */
  uint64_t options; /* a digest of the options */
} journal_identity;

typedef struct checkpoint {
  const char *path;
  journal_identity identity;
  error_state *error_state;
} checkpoint;

/* Sets *entries, owned by `arena`, and *size, which is 0 for a missing or empty file. Fails with
 * CENTRIK_ERROR_DATA if the file is corrupt, or is from another version or identity. */
centrik_status checkpoint_read(const checkpoint *checkpoint, arena *arena, char **entries,
                               size_t *size);

/* Replaces the file atomically, and waits until it is on disk. */
centrik_status checkpoint_write(const checkpoint *checkpoint, const char *entries, size_t size);

/* Always fails, with CENTRIK_ERROR_DATA. */
centrik_status report_corrupt_checkpoint(const checkpoint *checkpoint);

#endif
