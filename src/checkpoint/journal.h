/* The saved state of each expensive step of a search, in the order of the steps.
 *
 * A search is a function of its input and options. It resumes by running again from the start: each
 * step that has an entry restores its state from it, and all other work is repeated. */
#ifndef CENTRIK_CHECKPOINT_JOURNAL_H
#define CENTRIK_CHECKPOINT_JOURNAL_H

#include "checkpoint/checkpoint.h"
#include "comm/communicator.h"

typedef struct journal journal;

/* Collective. Reads the checkpoint at `path` if it exists, and rejects one of another identity.
 * Only rank 0 reads and writes the file. `arena` owns the journal. */
centrik_status journal_open(arena *arena, communicator *communicator, const char *path,
                            journal_identity identity, journal **opened);

/* The remaining functions do nothing if the journal is NULL. */

/* Replaces the file atomically. journal_save_state also does so, every few seconds. */
centrik_status journal_save(journal *journal);

/* To repeat steps, pass journal_seek the offset that journal_get_offset returned before them. */
size_t journal_get_offset(const journal *journal);
void journal_seek(journal *journal, size_t offset);

typedef enum step_kind {
  STEP_SEEDING = 1,
  STEP_LOCAL_SEARCH,
  STEP_SWAP_EVALUATION,
  STEP_TRAVERSAL,
  STEP_TRAINING
} step_kind;

typedef struct journal_step {
  journal *journal; /* NULL for a nested step, which the outer step's state covers */
  size_t start;
  size_t unread; /* of the state that an earlier run saved */
} journal_step;

typedef struct state_part {
  void *bytes;
  size_t size;
} state_part;

#define STATE_VALUE(value) ((state_part){(void *)&(value), sizeof(value)})
#define STATE_ARRAY(values, count)                                                                 \
  ((state_part){(void *)(values), (size_t)(count) * sizeof *(values)})

/* Makes a list of parts, terminated by an empty one. */
#define STATE_PARTS(...) ((const state_part[]){__VA_ARGS__, {NULL, 0}})

/* Begins the next step. Its entry is used only if it has the same kind and inputs; otherwise it
 * and all later entries are discarded. The inputs must contain no padding bytes. */
centrik_status journal_step_begin(journal *journal, step_kind kind, const state_part *inputs,
                                  journal_step *step);

/* Fills `parts` from the unread bytes of the saved state, until either ends. Returns false if no
 * bytes were unread. */
bool journal_restore_state(journal_step *step, const state_part *parts);

/* Rejects the checkpoint as corrupt unless is_valid. Validate each restored count and index: a
 * correct checksum does not prove that a search wrote the file. */
centrik_status journal_validate_state(const journal_step *step, bool is_valid);

/* Replaces the step's saved state with `parts`. */
centrik_status journal_save_state(const journal_step *step, const state_part *parts);

/* Ends the step. It need not be called after a failure. */
void journal_step_end(const journal_step *step);

#endif
