/* The state that all steps of reading a table share.
 *
 * Everything in src/io is allocated from the arena that it is given, and reports errors through
 * the error_state of that arena. An invalid option is CENTRIK_ERROR_ARGUMENT. Messages and notes
 * may contain the placeholders of option_ids.h. Names and ids are returned as UTF-8. */
#ifndef CENTRIK_IO_FORMAT_READ_CONTEXT_H
#define CENTRIK_IO_FORMAT_READ_CONTEXT_H

#include "io/file/byte_buffer.h"
#include "io/format/option_ids.h"
#include "io/format/table_options.h"

typedef struct read_context {
  arena *arena; /* lives as long as the reader */
  const table_options *options;
  byte_buffer *notes;            /* string pointers, followed by NULL; NULL to discard notes */
  const char *const **note_list; /* updated to point into `notes` after each addition */
} read_context;

/* Records a message about a heuristic decision. A NULL `note` is a failed allocation. */
centrik_status add_note(const read_context *context, const char *note);

/* Fails with the message that the input called `name` has no rows. */
centrik_status reject_empty_input(const read_context *context, const char *name);

#define ADD_NOTE(context, ...) add_note(context, arena_format((context)->arena, __VA_ARGS__))
#define FAIL_DATA(context, ...) FAIL((context)->arena->error_state, CENTRIK_ERROR_DATA, __VA_ARGS__)
#define FAIL_OPTION(context, ...)                                                                  \
  FAIL((context)->arena->error_state, CENTRIK_ERROR_ARGUMENT, __VA_ARGS__)

#endif
