#include "ops/common/point_set.h"

#include "ops/common/dot_operands.h"
#include "ops/common/sparse_points.h"

centrik_status point_set_create(const dataset *dataset, int capacity, bool with_prefilter,
                                point_set **created) {
  point_set *set = NULL;
  ALLOCATE(dataset->arena, set, 1);
  set->dataset = dataset;
  *created = set;
  if (dataset->has_site_points) {
    ALLOCATE(dataset->arena, set->sites, capacity);
    return packed_sites_create(dataset, &set->values);
  }
  TRY(replicated_reals_create(dataset, capacity * dataset->column_count, &set->coordinates));
  set->values = set->coordinates;
  if (has_point_tables(dataset)) return point_table_create(dataset, capacity, &set->values);
  return with_prefilter ? dot_operands_create(dataset, capacity, &set->prefilter) : CENTRIK_OK;
}

centrik_status point_set_write(point_set *set, const double *points, int count) {
  const dataset *dataset = set->dataset;
  set->count = count;
  if (dataset->has_site_points) {
    for (int i = 0; i < count; i++) set->sites[i] = (int64_t)points[i * dataset->column_count];
    return packed_sites_write(set->values, (centrik_row_list){set->sites, count});
  }
  TRY(replicated_reals_write(set->coordinates, points, count * dataset->column_count));
  if (has_point_tables(dataset))
    return point_table_update(set->values, set->coordinates, count, NULL);
  return set->prefilter ? dot_operands_update(set->prefilter, set->values, count) : CENTRIK_OK;
}
