#include "checkpoint/journal.h"

#include "base/clock.h"
#include "checkpoint/digest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_SECONDS_BETWEEN_SAVES 2.0
#define MAX_SAVE_TIME_FRACTION 0.05

/* An entry is this header followed by a step's state. */
typedef struct entry_header {
  uint64_t key; /* a digest of the step's kind and inputs */
  uint64_t size;
} entry_header;

struct journal {
  checkpoint file;
  bool is_writer;
  char *entries;
  size_t size;
  size_t capacity;
  size_t next_offset; /* of the next step's entry */
  bool is_in_step;
  double next_save_time;
};

static centrik_status resize_entries(journal *journal, size_t size) {
  if (size >= journal->capacity) {
    char *grown = realloc(journal->entries, 2 * size + 1);
    if (!grown) return FAIL_MEMORY(journal->file.error_state);
    journal->entries = grown;
    journal->capacity = 2 * size + 1;
  }
  journal->size = size;
  return CENTRIK_OK;
}

static entry_header read_entry_header(const journal *journal, size_t offset) {
  entry_header header = {0};
  if (offset + sizeof header <= journal->size)
    memcpy(&header, journal->entries + offset, sizeof header);
  return header;
}

static centrik_status read_entries(journal *journal, arena *arena) {
  char *entries = NULL;
  size_t size = 0;
  TRY(checkpoint_read(&journal->file, arena, &entries, &size));
  TRY(resize_entries(journal, size));
  if (size > 0) memcpy(journal->entries, entries, size);
  for (size_t remaining = size; remaining > 0;) {
    entry_header header = read_entry_header(journal, size - remaining);
    if (remaining < sizeof header || header.size > remaining - sizeof header)
      return report_corrupt_checkpoint(&journal->file);
    remaining -= sizeof header + header.size;
  }
  return CENTRIK_OK;
}

static void release_entries(void *resource) {
  free(((journal *)resource)->entries);
}

centrik_status journal_open(arena *arena, communicator *communicator, const char *path,
                            journal_identity identity, journal **opened) {
  journal *journal = NULL;
  ALLOCATE(arena, journal, 1);
  journal->file = (checkpoint){path, identity, arena->error_state};
  journal->is_writer = !communicator || communicator->transport.rank == 0;
  TRY(arena_defer(arena, release_entries, journal));
  if (journal->is_writer) TRY_SCOPED(arena, read_entries(journal, arena));
  int64_t size = (int64_t)journal->size;
  TRY(comm_allreduce_sum(communicator, &size, 1));
  TRY(resize_entries(journal, (size_t)size));
  TRY(comm_broadcast(communicator, journal->entries, journal->size));
  *opened = journal;
  return journal_save(journal);
}

centrik_status journal_save(journal *journal) {
  if (!journal || !journal->is_writer) return CENTRIK_OK;
  double start = get_monotonic_seconds();
  TRY(checkpoint_write(&journal->file, journal->entries, journal->size));
  double end = get_monotonic_seconds();
  journal->next_save_time =
      end + fmax(MIN_SECONDS_BETWEEN_SAVES, (end - start) / MAX_SAVE_TIME_FRACTION);
  return CENTRIK_OK;
}

size_t journal_get_offset(const journal *journal) {
  return journal ? journal->next_offset : 0;
}

void journal_seek(journal *journal, size_t offset) {
  if (!journal) return;
  journal->next_offset = offset;
  journal->is_in_step = false;
}

/* Writes `header` at `offset`, and makes its entry the last. */
static centrik_status truncate_to_entry(journal *journal, size_t offset, entry_header header) {
  TRY(resize_entries(journal, offset + sizeof header + header.size));
  memcpy(journal->entries + offset, &header, sizeof header);
  journal->next_offset = journal->size;
  return CENTRIK_OK;
}

centrik_status journal_step_begin(journal *journal, step_kind kind, const state_part *inputs,
                                  journal_step *step) {
  *step = (struct journal_step){0};
  if (!journal || journal->is_in_step) return CENTRIK_OK;
  *step = (struct journal_step){journal, journal->next_offset, 0};
  journal->is_in_step = true;
  uint64_t key = kind;
  for (; inputs->bytes; inputs++) key = digest_append(key, inputs->bytes, inputs->size);
  entry_header header = read_entry_header(journal, step->start);
  if (step->start >= journal->size || header.key != key)
    return truncate_to_entry(journal, step->start, (entry_header){key, 0});
  step->unread = header.size;
  journal->next_offset += sizeof header + header.size;
  return CENTRIK_OK;
}

bool journal_restore_state(journal_step *step, const state_part *parts) {
  if (step->unread == 0) return false;
  for (; parts->bytes; parts++) {
    size_t size = parts->size < step->unread ? parts->size : step->unread;
    memcpy(parts->bytes, step->journal->entries + step->journal->next_offset - step->unread, size);
    step->unread -= size;
  }
  return true;
}

centrik_status journal_validate_state(const journal_step *step, bool is_valid) {
  return is_valid || !step->journal ? CENTRIK_OK : report_corrupt_checkpoint(&step->journal->file);
}

centrik_status journal_save_state(const journal_step *step, const state_part *parts) {
  journal *journal = step->journal;
  /* A step that has later entries already has its final state. */
  if (!journal || journal->next_offset < journal->size) return CENTRIK_OK;
  entry_header header = {read_entry_header(journal, step->start).key, 0};
  for (const state_part *part = parts; part->bytes; part++) header.size += part->size;
  TRY(truncate_to_entry(journal, step->start, header));
  for (char *to = journal->entries + step->start + sizeof header; parts->bytes; parts++)
    to = (char *)memcpy(to, parts->bytes, parts->size) + parts->size;
  return get_monotonic_seconds() < journal->next_save_time ? CENTRIK_OK : journal_save(journal);
}

void journal_step_end(const journal_step *step) {
  if (step->journal) step->journal->is_in_step = false;
}
