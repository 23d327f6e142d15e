#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

struct arena_entry {
  arena_entry *previous;
  void (*release)(void *); /* NULL for mapped pages */
  void *resource;
  size_t mapped_bytes;
};

static void release_entry(const arena_entry *entry) {
  if (entry->release) {
    entry->release(entry->resource);
  } else {
    munmap(entry->resource, entry->mapped_bytes);
  }
}

static centrik_status push_entry(arena *arena, arena_entry entry) {
  arena_entry *stored = malloc(sizeof *stored);
  if (!stored) {
    release_entry(&entry);
    return FAIL_MEMORY(arena->error_state);
  }
  *stored = entry;
  stored->previous = arena->last_entry;
  arena->last_entry = stored;
  return CENTRIK_OK;
}

centrik_status arena_defer(arena *arena, void (*release)(void *), void *resource) {
  return push_entry(arena, (arena_entry){.release = release, .resource = resource});
}

/* Page faults on small pages would cost more than a pass over the data. */
static void *map_huge_pages(arena *arena, size_t bytes) {
  size_t padded_bytes = bytes + HUGE_PAGE_BYTES;
  char *pages =
      mmap(NULL, padded_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return NULL;
  if (push_entry(arena, (arena_entry){.resource = pages, .mapped_bytes = padded_bytes}))
    return NULL;
  char *aligned = pages + (HUGE_PAGE_BYTES - (uintptr_t)pages % HUGE_PAGE_BYTES) % HUGE_PAGE_BYTES;
#ifdef MADV_HUGEPAGE
  madvise(aligned, bytes, MADV_HUGEPAGE);
#endif
  return aligned;
}

static void *allocate_small(arena *arena, size_t bytes) {
  void *memory = calloc(1, bytes ? bytes : 1);
  return memory && arena_defer(arena, free, memory) == CENTRIK_OK ? memory : NULL;
}

void *arena_allocate(arena *arena, size_t count, size_t size) {
  void *memory = NULL;
  if (size == 0 || count <= SIZE_MAX / 2 / size) {
    size_t bytes = count * size;
    memory = bytes >= HUGE_PAGE_BYTES ? map_huge_pages(arena, bytes) : allocate_small(arena, bytes);
  }
  if (!memory) {
    error_set_message(arena->error_state, "out of memory on the host, asking for %.1f MB",
                      (double)count * (double)size / 1e6);
  }
  return memory;
}

char *arena_format(arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = NULL;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) {
    (void)FAIL_MEMORY(arena->error_state);
    return NULL;
  }
  return arena_defer(arena, free, text) == CENTRIK_OK ? text : NULL;
}

void arena_rewind(arena *arena, arena_entry *mark) {
  while (arena->last_entry != mark) {
    arena_entry *entry = arena->last_entry;
    arena->last_entry = entry->previous;
    release_entry(entry);
    free(entry);
  }
}
