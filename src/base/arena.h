/* Memory and other resources that are released together.
 *
 * A function that needs scratch memory takes a mark, calls a function that may return at any point,
 * and rewinds to the mark. So an early return by TRY leaks nothing. */
#ifndef CENTRIK_BASE_ARENA_H
#define CENTRIK_BASE_ARENA_H

#include "base/error.h"

typedef struct arena_entry arena_entry;

typedef struct arena {
  arena_entry *last_entry;
  error_state *error_state;
} arena;

/* Returns count * size zeroed bytes that the arena owns, or NULL with the error message set.
 * Large requests get aligned huge pages. */
void *arena_allocate(arena *arena, size_t count, size_t size);

/* Allocates `count` elements for `pointer`, or returns from the caller. */
#define ALLOCATE(arena, pointer, count)                                                            \
  do {                                                                                             \
    (pointer) = arena_allocate(arena, (size_t)(count), sizeof *(pointer));                         \
    if (!(pointer)) return CENTRIK_ERROR_MEMORY;                                                   \
  } while (0)

/* Returns a formatted string that the arena owns, or NULL with the error message set. */
char *arena_format(arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Calls release(resource) when the arena rewinds past this point, or at once if this fails. */
centrik_status arena_defer(arena *arena, void (*release)(void *), void *resource);

/* Returns the current position, for arena_rewind. */
static inline arena_entry *arena_mark(const arena *arena) {
  return arena->last_entry;
}

/* Releases the entries after `mark`, newest first; NULL releases all of them. */
void arena_rewind(arena *arena, arena_entry *mark);

/* Runs `call`, releases what it added to the arena, and returns from the caller on failure. */
#define TRY_SCOPED(arena, call)                                                                    \
  do {                                                                                             \
    arena_entry *scope_mark = arena_mark(arena);                                                   \
    centrik_status scope_status = (call);                                                          \
    arena_rewind(arena, scope_mark);                                                               \
    if (scope_status != CENTRIK_OK) return scope_status;                                           \
  } while (0)

#endif
