/* Checkpoints. With the option `sealed`, the file gets a valid header and checksum, so that its
 * entries are parsed. `steps` is the search that resumes from it, one letter per call. */
#include "harness.h"

#include "checkpoint/journal.h"

#define PATH "checkpoint"

static const journal_identity identity = {1, 2};

static centrik_status open_journal(arena *arena, journal **journal) {
  return journal_open(arena, NULL, PATH, identity, journal);
}

/* Returns a valid checkpoint of `entries`, with `corruption` XORed into its first bytes. */
static content seal_checkpoint(arena *arena, content entries, content corruption) {
  checkpoint checkpoint = {PATH, identity, arena->error_state};
  REQUIRE(checkpoint_write(&checkpoint, entries.bytes, entries.size) == CENTRIK_OK);
  content file = read_file(arena, PATH);
  for (size_t i = 0; i < corruption.size && i < file.size; i++)
    ((unsigned char *)file.bytes)[i] ^= (unsigned char)corruption.bytes[i];
  return file;
}

/* With no inputs, a step's key is its kind, which a fuzzer can guess. */
static centrik_status run_step(journal *journal, char letter) {
  char state[40] = {0};
  size_t size = (size_t)(letter & 7) * sizeof state / 7;
  const state_part *parts = STATE_PARTS(STATE_ARRAY(state, size / 2), STATE_ARRAY(state, size));
  const state_part no_inputs = {0};
  journal_step step;
  journal_step inner;
  TRY(journal_step_begin(journal, STEP_SEEDING + (letter >> 3 & 3), &no_inputs, &step));
  TRY(journal_step_begin(journal, STEP_SWAP_EVALUATION, parts, &inner));
  REQUIRE(!journal_restore_state(&inner, parts));
  journal_step_end(&inner);
  bool is_known = journal_restore_state(&step, parts);
  if (!is_known || letter & 32) TRY(journal_save_state(&step, parts));
  journal_step_end(&step);
  return CENTRIK_OK;
}

centrik_status read_sample(arena *arena, const sample *sample) {
  journal *journal = NULL;
  bool is_sealed = get_option_value(sample, "sealed");
  write_file(PATH,
             is_sealed ? seal_checkpoint(arena, sample->first, sample->second) : sample->first);
  TRY(open_journal(arena, &journal));
  size_t offset = 0;
  for (const char *letter = get_option_value(sample, "steps"); letter && *letter; letter++) {
    if (*letter == '(') {
      offset = journal_get_offset(journal);
    } else if (*letter == ')') {
      journal_seek(journal, offset);
    } else {
      REQUIRE(run_step(journal, *letter) == CENTRIK_OK);
    }
  }
  REQUIRE(journal_save(journal) == CENTRIK_OK && open_journal(arena, &journal) == CENTRIK_OK);
  return CENTRIK_OK;
}
