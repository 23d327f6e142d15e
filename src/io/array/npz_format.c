/* One dense array of a .npz archive, or its sparse matrix, as a table_format. */
#include "io/array/array_format.h"
#include "io/array/npz.h"
#include "io/sparse/scipy_format.h"

static centrik_status open_npz(const open_request *request, source *source) {
  const read_context *context = request->context;
  npz_archive archive;
  array array;
  int64_t index = 0;
  TRY(npz_open(context->arena, request->stream, &archive));
  if (npz_is_sparse(&archive) && !context->options->array)
    return open_scipy_matrix(request, &archive, source);
  TRY(select_named_array(context, source->file.name, archive.names, archive.array_count, &index));
  TRY(npz_open_array(context->arena, &archive, archive.names[index], &array));
  return array_source_init(context->arena, &array, NULL, source);
}

const table_format npz_table_format = {.probe = is_npz_file,
                                       .open = open_npz,
                                       .read_batch = array_source_read_batch,
                                       .select_range = array_source_select_range,
                                       .has_named_arrays = true};
