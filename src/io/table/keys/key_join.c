#include "io/table/keys/key_join.h"

#include "io/csv/field.h"
#include "io/file/number.h"
#include "io/format/column_names.h"

#include <string.h>

#define FAIL_JOIN(join, format, ...)                                                               \
  FAIL((join)->error_state, CENTRIK_ERROR_DATA, "%s " format, (join)->file.path, __VA_ARGS__)

/* Writes `id` to join->normalized_id, so that 7.0 equals 7 and '=a equals =a. */
static centrik_status normalize_id(const key_join *join, const char *id) {
  id = skip_formula_escape(id);
  join->normalized_id->size = 0;
  return field_append_name(join->normalized_id, &(field){.begin = id, .end = id + strlen(id)}, '.');
}

static centrik_status find_id(const key_join *join, const char *id, int64_t *index) {
  TRY(normalize_id(join, id));
  *index = name_set_find(&join->ids, join->normalized_id->bytes);
  return CENTRIK_OK;
}

centrik_status key_join_init(arena *arena, side_file file, key_join *join) {
  *join = (key_join){.file = file, .error_state = arena->error_state};
  if (!file.ids) return CENTRIK_OK;
  TRY(name_set_init(arena, &join->ids));
  TRY(byte_buffer_create(arena, &join->normalized_id));
  ALLOCATE(arena, join->id_indices, file.entry_count);
  ALLOCATE(arena, join->first_entries, file.entry_count);
  ALLOCATE(arena, join->is_used, file.entry_count);
  join->has_integer_ids = join->has_row_numbers = true;
  const char *id = file.ids;
  for (int64_t entry = 0, first_number = 0; entry < file.entry_count; entry++) {
    int64_t next_index = join->ids.count, number = 0;
    TRY(normalize_id(join, id));
    TRY(name_set_add(&join->ids, join->normalized_id->bytes, &join->id_indices[entry]));
    if (join->id_indices[entry] == next_index) {
      join->first_entries[next_index] = entry;
    } else if (!join->repeated_id) {
      join->repeated_id = id;
    }
    join->has_integer_ids &= parse_integer(id, &number);
    if (entry == 0) first_number = number == 1;
    join->has_row_numbers &= join->has_integer_ids && number == first_number + entry;
    id += strlen(id) + 1;
  }
  return CENTRIK_OK;
}

centrik_status key_join_select_mode(key_join *join, table_key key, const char *const *row_ids,
                                    int64_t row_count) {
  const char *name = join->file.key_name;
  join->uses_ids = join->file.ids && row_ids;
  bool is_index = name && is_index_name(name) && join->has_integer_ids;
  bool has_same_name = name && key.name && strcmp(name, key.name) == 0;
  bool is_uncertain =
      is_index || join->file.is_key_uncertain || (key.is_implicit && !has_same_name);
  if (!join->uses_ids || !is_uncertain) return CENTRIK_OK;
  int64_t found_count = 0;
  for (int64_t row = 0; row < row_count; row++) {
    int64_t index = 0;
    TRY(find_id(join, row_ids[row], &index));
    found_count += index >= 0;
  }
  /* Row numbers name only the rows of a table that was saved with its own. */
  join->uses_ids = is_index && join->has_row_numbers
                       ? key.name && is_index_name(key.name) && found_count == row_count
                       : found_count > 0;
  return CENTRIK_OK;
}

centrik_status key_join_match_row(key_join *join, int64_t file_row, const char *id,
                                  int64_t *entry) {
  *entry = file_row < join->file.entry_count ? file_row : -1;
  if (!join->uses_ids) return CENTRIK_OK;
  int64_t index = 0;
  TRY(find_id(join, id, &index));
  if (index < 0) return FAIL_JOIN(join, "has no %s for the id '%s'", join->file.noun, id);
  if (*entry < 0 || join->id_indices[*entry] != index) {
    join->is_reordered = true;
    *entry = join->first_entries[index];
  }
  if (join->is_used[*entry])
    return FAIL_JOIN(join, "cannot be matched by id, as several rows have the id '%s'", id);
  join->is_used[*entry] = true;
  return CENTRIK_OK;
}

centrik_status key_join_finish(const key_join *join, int64_t file_row_count,
                               int64_t skipped_row_count) {
  const side_file *file = &join->file;
  if (!join->is_reordered && file->entry_count == file_row_count) return CENTRIK_OK;
  if (!join->uses_ids) {
    return FAIL_JOIN(join, "has %lld %ss for %lld rows", (long long)file->entry_count, file->noun,
                     (long long)file_row_count);
  }
  if (join->repeated_id)
    return FAIL_JOIN(join, "has several %ss for the id '%s'", file->noun, join->repeated_id);
  if (file->entry_count <= file_row_count) return CENTRIK_OK;
  const char *id = file->ids;
  for (int64_t entry = 0; join->is_used[entry]; entry++) id += strlen(id) + 1;
  return FAIL_JOIN(join, "has %lld %ss for %lld rows; no row%s has the id '%s'",
                   (long long)file->entry_count, file->noun, (long long)file_row_count,
                   skipped_row_count ? " without a missing value" : "", id);
}
