/* A SciPy sparse matrix in a .npz archive. */
#ifndef CENTRIK_IO_SPARSE_SCIPY_FORMAT_H
#define CENTRIK_IO_SPARSE_SCIPY_FORMAT_H

#include "io/array/npz.h"
#include "io/format/format.h"

/* The `open` of a table_format, for an archive that satisfies npz_is_sparse. */
centrik_status open_scipy_matrix(const open_request *request, const npz_archive *archive,
                                 source *source);

#endif
