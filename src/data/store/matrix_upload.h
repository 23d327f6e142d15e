/* Uploads the blocks of a row store whose rows are a centrik_matrix. */
#ifndef CENTRIK_DATA_STORE_MATRIX_UPLOAD_H
#define CENTRIK_DATA_STORE_MATRIX_UPLOAD_H

#include "data/store/row_store.h"

/* Implements row_store_methods.upload_block. A resident block is used in place if the device and
 * the transform allow it, and otherwise copied. A streamed block is read again for each pass. */
centrik_status upload_matrix_block(const row_store *store, block_upload *upload, block *block);

/* Sets block->values and block->offset to `bytes` of host memory at `rows`, whose elements are of
 * `type`. The memory must outlive the buffer. */
centrik_status wrap_host_block(const block_upload *upload, const void *rows, size_t bytes,
                               centrik_type type, block *block);

#endif
