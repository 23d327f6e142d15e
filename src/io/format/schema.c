#include "io/format/schema.h"

#include "base/elements/element_type.h"
#include "io/file/number.h"
#include "io/format/column_names.h"

#include <ctype.h>
#include <string.h>

bool is_valid_delimiter(char delimiter) {
  return !isalnum((unsigned char)delimiter) && !strchr("\"\r\n.+-", delimiter);
}

static centrik_status name_columns_by_index(arena *arena, table_schema *schema) {
  byte_buffer *text = NULL;
  TRY(byte_buffer_create(arena, &text));
  for (int64_t column = 0; column < schema->column_count; column++)
    TRY(append_number_name(text, (double)column, CENTRIK_FLOAT64));
  return byte_buffer_list_strings(arena, text, schema->column_count, &schema->names);
}

static uint8_t infer_traits(const char *name) {
  return (uint8_t)(is_index_name(name) * TRAIT_INDEX | is_identifier_name(name) * TRAIT_IDENTIFIER |
                   is_label_name(name) * TRAIT_LABEL | is_latitude_name(name) * TRAIT_LATITUDE |
                   is_longitude_name(name) * TRAIT_LONGITUDE);
}

centrik_status schema_init_columns(arena *arena, int64_t column_count, const char **names,
                                   table_schema *schema) {
  schema->column_count = column_count;
  schema->has_header = names != NULL;
  schema->names = names;
  ALLOCATE(arena, schema->types, column_count);
  ALLOCATE(arena, schema->traits, column_count);
  if (!names) return name_columns_by_index(arena, schema);
  for (int64_t column = 0; column < column_count; column++)
    schema->traits[column] = infer_traits(names[column]);
  return CENTRIK_OK;
}

centrik_type schema_get_precision(const table_schema *schema, int64_t column) {
  return schema->element_types ? get_type_precision(schema->element_types[column])
                               : schema->value_type;
}

void schema_resolve_types(table_schema *schema, const int64_t *roles) {
  bool is_first = true;
  for (int64_t column = 0; schema->element_types && column < schema->column_count; column++) {
    centrik_type type = schema->element_types[column];
    if (roles[column] < 0) continue;
    if (is_first || type == CENTRIK_FLOAT64) schema->value_type = get_type_precision(type);
    schema->element_type = is_first || type == schema->element_type ? type : schema->value_type;
    is_first = false;
  }
}
