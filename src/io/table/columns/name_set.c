#include "io/table/columns/name_set.h"

#include "base/hash.h"
#include "io/file/number.h"

#include <stdlib.h>
#include <string.h>

static const char *get_name(const name_set *set, int64_t index) {
  return set->text->bytes + BUFFER_ITEMS(set->offsets, size_t)[index];
}

/* Returns the slot that holds the index of `name`, or the empty slot (-1) at which to insert it. */
static int64_t *find_slot(const name_set *set, const char *name) {
  uint64_t hash = hash_text(name);
  int64_t *slots = BUFFER_ITEMS(set->slots, int64_t);
  uint64_t mask = (uint64_t)BUFFER_COUNT(set->slots, int64_t) - 1;
  for (hash ^= hash >> 32;; hash++) {
    int64_t *slot = &slots[hash & mask];
    if (*slot < 0 || strcmp(get_name(set, *slot), name) == 0) return slot;
  }
}

static centrik_status grow_slots(name_set *set, size_t bytes) {
  TRY(byte_buffer_reserve(set->slots, bytes));
  set->slots->size += bytes;
  memset(set->slots->bytes, 0xFF, set->slots->size);
  for (int64_t i = 0; i < set->count; i++) *find_slot(set, get_name(set, i)) = i;
  return CENTRIK_OK;
}

centrik_status name_set_init(arena *arena, name_set *set) {
  set->count = 0;
  TRY(byte_buffer_create(arena, &set->text));
  TRY(byte_buffer_create(arena, &set->offsets));
  TRY(byte_buffer_create(arena, &set->slots));
  return grow_slots(set, 32 * sizeof(int64_t));
}

centrik_status name_set_add(name_set *set, const char *name, int64_t *index) {
  if (2 * set->count >= BUFFER_COUNT(set->slots, int64_t)) TRY(grow_slots(set, set->slots->size));
  int64_t *slot = find_slot(set, name);
  if (*slot < 0) {
    TRY(byte_buffer_append(set->offsets, &set->text->size, sizeof(size_t)));
    TRY(byte_buffer_append_string(set->text, name, strlen(name)));
    *slot = set->count++;
  }
  *index = *slot;
  return CENTRIK_OK;
}

int64_t name_set_find(const name_set *set, const char *name) {
  return *find_slot(set, name);
}

typedef struct sort_entry {
  int64_t value;
  int64_t index;
} sort_entry;

static int compare_entries(const void *left, const void *right) {
  const sort_entry *a = left;
  const sort_entry *b = right;
  if (a->value != b->value) return a->value < b->value ? -1 : 1;
  return (a->index > b->index) - (a->index < b->index);
}

centrik_status name_set_sort(arena *arena, const name_set *set, const char ***names,
                             int64_t **indices) {
  sort_entry *entries = NULL;
  ALLOCATE(arena, *names, set->count);
  ALLOCATE(arena, *indices, set->count);
  ALLOCATE(arena, entries, set->count);
  bool are_all_integers = true;
  for (int64_t i = 0; i < set->count; i++) {
    entries[i].index = i;
    are_all_integers = are_all_integers && parse_integer(get_name(set, i), &entries[i].value);
  }
  if (are_all_integers) qsort(entries, (size_t)set->count, sizeof *entries, compare_entries);
  for (int64_t index = 0; index < set->count; index++) {
    (*names)[index] = get_name(set, entries[index].index);
    (*indices)[entries[index].index] = index;
  }
  return CENTRIK_OK;
}

static centrik_status match_names(arena *arena, const char *const *names, int64_t count,
                                  const char *const *requested, int64_t requested_count,
                                  int64_t *indices) {
  name_set set;
  int64_t *found = NULL;
  TRY(name_set_init(arena, &set));
  ALLOCATE(arena, found, requested_count);
  for (int64_t i = 0; i < requested_count; i++) {
    TRY(name_set_add(&set, requested[i], &indices[i]));
    found[i] = NAME_ABSENT;
  }
  for (int64_t i = 0; i < count; i++) {
    int64_t index = name_set_find(&set, names[i]);
    if (index >= 0) found[index] = found[index] == NAME_ABSENT ? i : NAME_REPEATED;
  }
  for (int64_t i = 0; i < requested_count; i++) indices[i] = found[indices[i]];
  return CENTRIK_OK;
}

centrik_status locate_names(arena *arena, const char *const *names, int64_t count,
                            const char *const *requested, int64_t requested_count,
                            int64_t *indices) {
  TRY_SCOPED(arena, match_names(arena, names, count, requested, requested_count, indices));
  return CENTRIK_OK;
}
