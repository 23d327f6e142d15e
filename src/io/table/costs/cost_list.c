#include "io/table/costs/cost_list.h"

#include "base/numbers.h"
#include "io/format/column_names.h"
#include "io/table/columns/name_set.h"
#include "io/table/costs/sites.h"
#include "io/table/reader/reader_state.h"

#include <math.h>
#include <string.h>

#define FAIL_LIST(list, format, ...)                                                               \
  FAIL_DATA(&(list)->reader->context, "%s is a long table of costs, but " format,                  \
            (list)->reader->sources->file.name, __VA_ARGS__)

typedef struct axis {
  const name_set *set;
  const char **names; /* in matrix order */
  int64_t *indices;   /* in the matrix, by index in `set` */
} axis;

typedef struct cost_list {
  const reader *reader;
  int64_t entry_count;
  const char **endpoints; /* two per entry */
  int row_offset;         /* of the row's name among those two */
  name_set row_names, site_names, all_names;
  axis rows, sites;
  double *matrix; /* NaN where no cost is known */
} cost_list;

static centrik_status collect_names(arena *arena, cost_list *list) {
  name_set *sets[] = {&list->row_names, &list->site_names};
  TRY(name_set_init(arena, &list->all_names));
  for (int side = 0; side < 2; side++) {
    TRY(name_set_init(arena, sets[side]));
    for (int64_t entry = 0, index = 0; entry < list->entry_count; entry++) {
      const char *name = list->endpoints[2 * entry + (side ^ list->row_offset)];
      TRY(name_set_add(sets[side], name, &index));
      TRY(name_set_add(&list->all_names, name, &index));
    }
  }
  return CENTRIK_OK;
}

/* The matrix is square if both sides name the same items. In a triangle without its diagonal, each
 * side lacks one of them. */
static centrik_status define_axes(arena *arena, cost_list *list) {
  int64_t row_count = list->row_names.count, site_count = list->site_names.count;
  bool is_complete = site_count > 1 && list->entry_count / site_count >= row_count;
  bool is_square = list->all_names.count <= min_int64(row_count, site_count) + !is_complete;
  list->rows.set = is_square ? &list->all_names : &list->row_names;
  list->sites.set = is_square ? &list->all_names : &list->site_names;
  row_count = list->rows.set->count;
  site_count = list->sites.set->count;
  if (site_count < 2)
    return FAIL_LIST(list, "its only site is '%s'", list->endpoints[!list->row_offset]);
  if (site_count - 1 > 2 * list->entry_count / row_count) {
    return FAIL_LIST(list,
                     "has only %lld costs for %lld rows and %lld sites; the graph metric "
                     "takes a list of edges",
                     (long long)list->entry_count, (long long)row_count, (long long)site_count);
  }
  TRY(name_set_sort(arena, list->rows.set, &list->rows.names, &list->rows.indices));
  return name_set_sort(arena, list->sites.set, &list->sites.names, &list->sites.indices);
}

static centrik_status store_costs(arena *arena, const double *costs, cost_list *list) {
  int64_t site_count = list->sites.set->count, size = list->rows.set->count * site_count;
  ALLOCATE(arena, list->matrix, size);
  for (int64_t i = 0; i < size; i++) list->matrix[i] = NAN;
  for (int64_t entry = 0; entry < list->entry_count; entry++) {
    const char *row = list->endpoints[2 * entry + list->row_offset];
    const char *site = list->endpoints[2 * entry + !list->row_offset];
    double *cost =
        &list->matrix[list->rows.indices[name_set_find(list->rows.set, row)] * site_count +
                      list->sites.indices[name_set_find(list->sites.set, site)]];
    if (!isnan(*cost)) return FAIL_LIST(list, "has several for row '%s' and site '%s'", row, site);
    *cost = costs[entry];
  }
  return CENTRIK_OK;
}

/* Makes a square matrix's diagonal 0 if no entry of it is listed, and makes the matrix symmetric if
 * no pair is listed in both directions. */
static void fill_implied_costs(double *matrix, int64_t count) {
  bool has_diagonal = false, is_directed = false;
  for (int64_t i = 0; i < count; i++) {
    has_diagonal |= !isnan(matrix[i * count + i]);
    for (int64_t j = 0; j < i; j++)
      is_directed |= !isnan(matrix[i * count + j]) && !isnan(matrix[j * count + i]);
  }
  for (int64_t i = 0; i < count; i++) {
    if (!has_diagonal) matrix[i * count + i] = 0;
    for (int64_t j = 0; j < i && !is_directed; j++) {
      matrix[i * count + j] = matrix[j * count + i] =
          fmax(matrix[i * count + j], matrix[j * count + i]);
    }
  }
}

static centrik_status complete_matrix(const cost_list *list) {
  int64_t site_count = list->sites.set->count;
  if (list->rows.set == list->sites.set) fill_implied_costs(list->matrix, site_count);
  for (int64_t i = 0; i < list->rows.set->count * site_count; i++) {
    if (!isnan(list->matrix[i])) continue;
    return FAIL_LIST(list,
                     "has none for row '%s' and site '%s'; give inf if that site cannot serve it",
                     list->rows.names[i / site_count], list->sites.names[i % site_count]);
  }
  return CENTRIK_OK;
}

/* Sets *columns to the matrix column of each site of a model, or to NULL if it names none. */
static centrik_status find_required_sites(arena *arena, const cost_list *list, int64_t **columns) {
  const column_set *required = list->reader->options.required_columns;
  if (!required || !required->has_header) return CENTRIK_OK;
  ALLOCATE(arena, *columns, required->count);
  TRY(locate_names(arena, list->sites.names, list->sites.set->count, required->names,
                   required->count, *columns));
  for (int64_t i = 0; i < required->count; i++) {
    if ((*columns)[i] < 0)
      return FAIL_LIST(list, "lacks the model's site '%s'", required->names[i]);
  }
  if (required->count <= list->sites.set->count) return CENTRIK_OK;
  return FAIL_LIST(list, "has fewer sites than the model's %lld", (long long)required->count);
}

centrik_status build_matrix_from_cost_list(arena *arena, const char *const *column_names,
                                           const byte_buffer *endpoints, const double *costs,
                                           table *table) {
  reader *reader = table->reader;
  bool is_transposed = is_site_name(column_names[0]) && !is_site_name(column_names[1]);
  cost_list list = {.reader = reader,
                    .entry_count = table->matrix.rows,
                    .row_offset = reader->selection.has_reversed_endpoints != is_transposed};
  for (int i = 1; i < reader->options.path_count; i++) {
    if (reader->sources[i].is_reordered)
      return FAIL_LIST(&list, "%s has its columns in another order", reader->sources[i].file.name);
  }
  int64_t *required_sites = NULL;
  TRY(byte_buffer_list_strings(arena, endpoints, 2 * list.entry_count, &list.endpoints));
  TRY(collect_names(arena, &list));
  TRY(define_axes(arena, &list));
  TRY(store_costs(arena, costs, &list));
  TRY(complete_matrix(&list));
  TRY(find_required_sites(arena, &list, &required_sites));
  TRY(ADD_NOTE(&reader->context,
               "%s is a long table of costs: column '%s' has the rows, '%s' the sites, and '%s' "
               "the costs",
               reader->sources->file.name, column_names[is_transposed],
               column_names[!is_transposed], column_names[2]));
  int64_t site_count = list.sites.set->count;
  reader->options.is_cost_list = true;
  table->row_count = list.rows.set->count;
  table->ids = list.rows.names;
  table->matrix =
      (centrik_matrix){CENTRIK_FLOAT64, table->row_count, site_count, .values = list.matrix};
  reader->report.columns = (column_set){list.sites.names, site_count, true, site_count};
  if (!required_sites) return CENTRIK_OK;
  return gather_sites(arena, table, required_sites, reader->options.required_columns->count);
}
