
#include "io/table/columns/selection.h"

#include "io/file/number.h"
#include "io/table/columns/column_list.h"
#include "io/table/columns/edge_columns.h"
#include "io/table/columns/name_set.h"

#include <string.h>
#include <unistd.h>

typedef struct selector {
  const read_context *context;
  source *source;
  const char **reasons;        /* per column: why it is excluded, or NULL */
  bool *is_listed_categorical; /* per column: options->categorical names it */
  int64_t *selected;
  int64_t selected_count;
  bool has_only_coordinates;
} selector;

static centrik_status exclude_column(void *user, int64_t column) {
  selector *selector = user;
  if (!selector->reasons[column]) selector->reasons[column] = "excluded";
  return CENTRIK_OK;
}

static centrik_status mark_categorical(void *user, int64_t column) {
  ((selector *)user)->is_listed_categorical[column] = true;
  return CENTRIK_OK;
}

/* A column_visitor that appends `column` to the selection, unless it is excluded. */
static centrik_status select_column(void *user, int64_t column) {
  selector *selector = user;
  if (selector->reasons[column]) return CENTRIK_OK;
  if (selector->source->roles[column] >= 0) {
    return FAIL_OPTION(selector->context, IO_OPTION_COLUMNS " has '%s' twice",
                       selector->source->schema.names[column]);
  }
  selector->source->roles[column] = selector->selected_count;
  selector->selected[selector->selected_count++] = column;
  return CENTRIK_OK;
}

static void reserve_column(selector *selector, int64_t column, int64_t role, const char *reason) {
  selector->source->roles[column] = role;
  selector->reasons[column] = reason;
}

/* Resolves `name`, the value of `option`: sets *column if one matches, else *path to that file. */
static centrik_status find_column_or_file(const selector *selector, const char *option,
                                          const char *name, int64_t *column, const char **path) {
  const read_context *context = selector->context;
  const source *source = selector->source;
  if (find_column(source, name) == NO_COLUMN) {
    *path = name;
    if (strcmp(name, "-") == 0 || access(name, F_OK) == 0) return CENTRIK_OK;
    const char *prefix = arena_format(context->arena, "%s names no file", option);
    return prefix ? reject_unknown_column(context, source, prefix, name) : CENTRIK_ERROR_MEMORY;
  }
  TRY(require_column(context, source, option, name, column));
  if (context->options->kind != TABLE_EDGES) return CENTRIK_OK;
  return FAIL_OPTION(
      context,
      "%s for a graph or a long table of costs is a file, with one for each node or origin",
      option);
}

static centrik_status reserve_weight_column(selector *selector, const char *name,
                                            selection *selection) {
  int64_t column = NO_COLUMN;
  TRY(find_column_or_file(selector, IO_OPTION_WEIGHTS, name, &column, &selection->weights_path));
  if (column == NO_COLUMN) return CENTRIK_OK;
  reserve_column(selector, column, ROLE_WEIGHT, "weights");
  selection->weight_name = selector->source->schema.names[column];
  return CENTRIK_OK;
}

/* The column or file of the weights is read only once. */
static centrik_status reserve_demand_column(selector *selector, const char *name,
                                            selection *selection) {
  int64_t column = NO_COLUMN;
  if (selection->weights_path && strcmp(name, selection->weights_path) == 0) return CENTRIK_OK;
  TRY(find_column_or_file(selector, IO_OPTION_DEMAND, name, &column, &selection->demand_path));
  selection->has_demand_column = column != NO_COLUMN && !selector->reasons[column];
  if (selection->has_demand_column) reserve_column(selector, column, ROLE_DEMAND, "demands");
  return CENTRIK_OK;
}

/* Reserves the column that options->id names, or by default the row names of a matrix. */
static centrik_status reserve_id_column(selector *selector, selection *selection) {
  const table_options *options = selector->context->options;
  const source *source = selector->source;
  int64_t column = 0;
  if (options->id && options->kind == TABLE_EDGES) {
    return FAIL_OPTION(selector->context,
                       IO_OPTION_ID " does not apply to a graph: nodes have their names");
  }
  if (options->id) {
    TRY(require_column(selector->context, source, IO_OPTION_ID, options->id, &column));
    if (selector->reasons[column])
      return FAIL_OPTION(selector->context, IO_OPTION_ID " and %s are one column",
                         source->roles[column] == ROLE_DEMAND ? IO_OPTION_DEMAND
                                                              : IO_OPTION_WEIGHTS);
  } else if (options->kind != TABLE_MATRIX || source->schema.column_count == 1 ||
             selector->reasons[0] ||
             (source->schema.types[0] != COLUMN_TEXT &&
              !(source->schema.traits[0] & TRAIT_IDENTIFIER))) {
    return CENTRIK_OK;
  }
  reserve_column(selector, column, ROLE_ID, "ids");
  selection->has_ids = true;
  return CENTRIK_OK;
}

/* Returns whether the numeric features of `schema` are one latitude and one longitude. */
static bool has_only_coordinates(const table_schema *schema, const char *const *reasons) {
  unsigned traits = 0;
  int count = 0;
  for (int64_t column = 0; column < schema->column_count && count <= 2; column++) {
    if (reasons[column] || schema->types[column] >= COLUMN_TEXT ||
        (schema->traits[column] & (TRAIT_IDENTIFIER | TRAIT_LABEL)))
      continue;
    traits |= schema->traits[column];
    count++;
  }
  return count == 2 && (traits & TRAIT_LATITUDE) && (traits & TRAIT_LONGITUDE);
}

/* Returns whether a COLUMN_TEXT is a feature by default. Booleans are, except beside a location,
 * whose default metric they would change. */
static bool is_text_feature(const selector *selector, int64_t column) {
  const table_options *options = selector->context->options;
  const table_schema *schema = &selector->source->schema;
  if (options->is_mixed || options->required_encoding.dictionaries) return true;
  return (schema->traits[column] & TRAIT_BOOLEAN) && options->kind <= TABLE_UNIT_VECTORS &&
         !selector->has_only_coordinates;
}

static centrik_status reserve_group_column(selector *selector, const char *name) {
  int64_t column = 0;
  TRY(require_column(selector->context, selector->source, IO_OPTION_GROUP_BY, name, &column));
  if (selector->reasons[column]) {
    return FAIL_OPTION(selector->context, IO_OPTION_GROUP_BY " names '%s', the column of the %s",
                       selector->source->schema.names[column], selector->reasons[column]);
  }
  reserve_column(selector, column, ROLE_GROUP, "groups");
  return CENTRIK_OK;
}

/* Excludes `column` if its traits or its type show that it is not a feature. */
static void apply_default_exclusion(selector *selector, int64_t column) {
  const source *source = selector->source;
  table_kind kind = selector->context->options->kind;
  unsigned traits = source->schema.traits[column];
  if (kind == TABLE_MATRIX || selector->is_listed_categorical[column]) return;
  if (kind == TABLE_EDGES) {
    if (source->schema.column_count > 3 && (traits & TRAIT_INDEX))
      selector->reasons[column] = "identifier";
  } else if (traits & (TRAIT_IDENTIFIER | TRAIT_LABEL)) {
    selector->reasons[column] = traits & TRAIT_IDENTIFIER ? "identifier" : "labels";
  } else if (source->schema.types[column] == COLUMN_EMPTY ||
             (source->schema.types[column] == COLUMN_TEXT && !is_text_feature(selector, column))) {
    reserve_column(selector, column, ROLE_MONITORED,
                   source->schema.types[column] == COLUMN_TEXT ? "text" : "empty");
  }
}

/* A labelled table ends with `cluster` and up to two added columns, whose names the user chose. */
static centrik_status note_added_columns(const selector *selector) {
  const source *source = selector->source;
  const char *const *names = source->schema.names;
  int64_t last = source->schema.column_count - 1;
  for (int64_t label = last - 1; label > 0 && label >= last - 2; label--) {
    int64_t added = source->roles[label + 1] >= 0 ? label + 1 : last;
    if (strcmp(names[label], "cluster") != 0 || source->roles[label] >= 0 ||
        source->roles[added] < 0)
      continue;
    return ADD_NOTE(selector->context,
                    "%s: column '%s' follows the labels and is used; if an earlier fit added it, "
                    "leave it out with " IO_OPTION_EXCLUDE,
                    source->file.name, names[added]);
  }
  return CENTRIK_OK;
}

static centrik_status select_default_columns(selector *selector) {
  selector->has_only_coordinates =
      has_only_coordinates(&selector->source->schema, selector->reasons);
  for (int64_t column = 0; column < selector->source->schema.column_count; column++) {
    if (!selector->reasons[column]) apply_default_exclusion(selector, column);
    TRY(select_column(selector, column));
  }
  return note_added_columns(selector);
}

static centrik_status select_required_by_name(selector *selector, const column_set *required) {
  const source *source = selector->source;
  int64_t *indices = NULL;
  ALLOCATE(selector->context->arena, indices, required->count);
  TRY(locate_names(selector->context->arena, source->schema.names, source->schema.column_count,
                   required->names, required->count, indices));
  for (int64_t i = 0; i < required->count; i++) {
    const char *name = required->names[i];
    int64_t column = indices[i];
    if (column == NAME_REPEATED) { /* duplicate names are matched in order */
      for (column = 0; column < source->schema.column_count; column++) {
        if (source->roles[column] < 0 && strcmp(source->schema.names[column], name) == 0) break;
      }
    }
    if (column < 0 || column == source->schema.column_count || source->roles[column] >= 0) {
      return FAIL_DATA(selector->context, "%s has no column '%s', which the fit uses",
                       source->file.name, name);
    }
    if (selector->reasons[column]) {
      return FAIL_OPTION(selector->context, "the centers have the column '%s', so it cannot be %s",
                         name, selector->reasons[column]);
    }
    TRY(select_column(selector, column));
  }
  return CENTRIK_OK;
}

/* Selects a model's columns: by name if both sides have a header; by index if the model has none
 * and the column counts are equal; else the default columns, in order. */
static centrik_status select_required_columns(selector *selector, const column_set *required) {
  source *source = selector->source;
  if (required->has_header && source->schema.has_header)
    return select_required_by_name(selector, required);
  if (!required->has_header && source->schema.column_count == required->file_column_count) {
    for (int64_t i = 0; i < required->count; i++) {
      int64_t column = 0;
      if (!parse_integer(required->names[i], &column) || column < 0 ||
          column >= source->schema.column_count)
        break;
      TRY(select_column(selector, column));
    }
  } else {
    TRY(select_default_columns(selector));
  }
  if (selector->selected_count != required->count) {
    return FAIL_DATA(selector->context, "%s has %lld numeric columns, but the centers have %lld",
                     source->file.name, (long long)selector->selected_count,
                     (long long)required->count);
  }
  if (required->has_header == source->schema.has_header) return CENTRIK_OK;
  return ADD_NOTE(selector->context,
                  "%s: columns are matched by position, as only one side names them",
                  source->file.name);
}

/* Returns the selected column that has `trait`, or NO_COLUMN unless there is exactly one. */
static int64_t find_unique_column(const selector *selector, unsigned trait) {
  int64_t found = NO_COLUMN;
  for (int64_t i = 0; i < selector->selected_count; i++) {
    if (!(selector->source->schema.traits[selector->selected[i]] & trait)) continue;
    if (found != NO_COLUMN) return NO_COLUMN;
    found = selector->selected[i];
  }
  return found;
}

static centrik_status replace_selection(selector *selector, const int64_t *columns, int count) {
  while (selector->selected_count > 0)
    selector->source->roles[selector->selected[--selector->selected_count]] = ROLE_IGNORED;
  for (int i = 0; i < count; i++) TRY(select_column(selector, columns[i]));
  return CENTRIK_OK;
}

/* Reduces the selection to latitude and longitude, in that order. */
static centrik_status select_coordinate_columns(selector *selector) {
  int64_t latitude = find_unique_column(selector, TRAIT_LATITUDE);
  int64_t longitude = find_unique_column(selector, TRAIT_LONGITUDE);
  if (latitude == NO_COLUMN || longitude == NO_COLUMN || latitude == longitude) {
    if (selector->selected_count == 2) return CENTRIK_OK;
    return FAIL_OPTION(selector->context,
                       "cannot tell the latitude and longitude among the %lld numeric columns of "
                       "%s; give " IO_OPTION_COLUMNS " LATITUDE,LONGITUDE",
                       (long long)selector->selected_count, selector->source->file.name);
  }
  return replace_selection(selector, (int64_t[]){latitude, longitude}, 2);
}

/* Orders the selection by name where the order has a meaning. A model's names have done so. */
static centrik_status order_columns(selector *selector) {
  const table_options *options = selector->context->options;
  const column_set *required = options->required_columns;
  const table_schema *schema = &selector->source->schema;
  if (options->kind == TABLE_COORDINATES && !(required && required->has_header))
    return select_coordinate_columns(selector);
  int64_t edge[3];
  bool is_found =
      options->kind == TABLE_EDGES &&
      find_edge_columns(options, schema, selector->selected, selector->selected_count, edge);
  return is_found ? replace_selection(selector, edge, 3) : CENTRIK_OK;
}

/* Makes the first two of the three selected columns node ids, and the third the length. */
static centrik_status select_edge_columns(selector *selector, selection *selection) {
  if (selector->selected_count != 3) {
    return FAIL_DATA(selector->context,
                     "%s has %lld columns, but an edge list has from, to and length%s",
                     selector->source->file.name, (long long)selector->selected_count,
                     selector->selected_count > 3 && !selector->context->options->required_columns
                         ? "; name them with " IO_OPTION_COLUMNS
                         : "");
  }
  int64_t *roles = selector->source->roles;
  roles[selector->selected[0]] = roles[selector->selected[1]] = ROLE_ID;
  roles[selector->selected[2]] = 0;
  selection->has_reversed_endpoints = selector->selected[0] > selector->selected[1];
  selection->value_count = 1;
  selection->has_ids = true;
  return CENTRIK_OK;
}

static centrik_status select_value_columns(selector *selector) {
  const read_context *context = selector->context;
  const source *source = selector->source;
  const table_options *options = context->options;
  bool has_numbered_sites = options->kind == TABLE_MATRIX && options->required_columns &&
                            !options->required_columns->has_header;
  if (options->required_columns && !has_numbered_sites && !options->is_cost_list)
    return select_required_columns(selector, options->required_columns);
  if (options->categorical)
    TRY(visit_columns(context, source, IO_OPTION_CATEGORICAL, options->categorical,
                      mark_categorical, selector));
  if (options->exclude)
    TRY(visit_columns(context, source, IO_OPTION_EXCLUDE, options->exclude, exclude_column,
                      selector));
  TRY(options->columns ? visit_columns(context, source, IO_OPTION_COLUMNS, options->columns,
                                       select_column, selector)
                       : select_default_columns(selector));
  if (selector->selected_count == 0) {
    return FAIL_DATA(
        context,
        "%s has no numeric column to use among its %lld, of which the first is '%.80s' "
        "(%s); see " IO_OPTION_COLUMNS ", " IO_OPTION_CATEGORICAL " and " IO_OPTION_DELIMITER,
        source->file.name, (long long)source->schema.column_count, source->schema.names[0],
        selector->reasons[0] ? selector->reasons[0] : "not chosen");
  }
  return CENTRIK_OK;
}

/* Records the names of the selected and the excluded columns in `selection`. */
static centrik_status list_columns(const selector *selector, selection *selection) {
  const source *source = selector->source;
  const char **names = NULL;
  ALLOCATE(selector->context->arena, names, selector->selected_count);
  ALLOCATE(selector->context->arena, selection->excluded_columns,
           source->schema.column_count - selector->selected_count);
  for (int64_t i = 0; i < selector->selected_count; i++)
    names[i] = source->schema.names[selector->selected[i]];
  selection->columns = (column_set){names, selector->selected_count, source->schema.has_header,
                                    source->schema.column_count};
  selection->value_count = selector->selected_count;
  for (int64_t column = 0; column < source->schema.column_count; column++) {
    if (source->roles[column] >= 0) continue;
    const char *reason = selector->reasons[column] ? selector->reasons[column] : "not chosen";
    selection->excluded_columns[selection->excluded_column_count++] =
        (excluded_column){source->schema.names[column], reason};
  }
  return CENTRIK_OK;
}

static bool is_categorical_column(const selector *selector, int64_t column) {
  const table_options *options = selector->context->options;
  const source *source = selector->source;
  if (options->required_columns)
    return encoding_get_dictionary(&options->required_encoding, source->roles[column]) != NULL;
  return selector->is_listed_categorical[column] ||
         (options->is_mixed && source->schema.types[column] == COLUMN_TEXT &&
          !(source->schema.traits[column] & TRAIT_BOOLEAN));
}

/* Sets selection->is_categorical. */
static centrik_status list_categorical_columns(const selector *selector, selection *selection) {
  const source *source = selector->source;
  bool *is_categorical = NULL;
  for (int64_t column = 0; column < source->schema.column_count; column++) {
    int64_t role = source->roles[column];
    if (role < 0 && selector->is_listed_categorical[column]) {
      return FAIL_OPTION(
          selector->context, IO_OPTION_CATEGORICAL " has '%s', but that column is left out (%s)",
          source->schema.names[column],
          selector->reasons[column] ? selector->reasons[column] : "not in " IO_OPTION_COLUMNS);
    }
    if (role < 0 || !is_categorical_column(selector, column)) continue;
    if (!is_categorical) ALLOCATE(selector->context->arena, is_categorical, selection->value_count);
    is_categorical[role] = true;
  }
  selection->is_categorical = is_categorical;
  return CENTRIK_OK;
}

centrik_status select_columns(const read_context *context, source *source, selection *selection) {
  selector selector = {.context = context, .source = source};
  *selection = (struct selection){0};
  ALLOCATE(context->arena, source->roles, source->schema.column_count);
  ALLOCATE(context->arena, selector.reasons, source->schema.column_count);
  ALLOCATE(context->arena, selector.is_listed_categorical, source->schema.column_count);
  ALLOCATE(context->arena, selector.selected, source->schema.column_count);
  for (int64_t column = 0; column < source->schema.column_count; column++)
    source->roles[column] = ROLE_IGNORED;
  const table_options *options = context->options;
  if (options->weights) TRY(reserve_weight_column(&selector, options->weights, selection));
  if (options->demand) TRY(reserve_demand_column(&selector, options->demand, selection));
  TRY(reserve_id_column(&selector, selection));
  if (options->group_by) TRY(reserve_group_column(&selector, options->group_by));
  TRY(select_value_columns(&selector));
  TRY(order_columns(&selector));
  TRY(list_columns(&selector, selection));
  if (options->kind <= TABLE_UNIT_VECTORS) TRY(list_categorical_columns(&selector, selection));
  return options->kind == TABLE_EDGES ? select_edge_columns(&selector, selection) : CENTRIK_OK;
}
