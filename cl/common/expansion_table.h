/* How one block's compact rows become points. Compiled as both C and OpenCL C. */
#ifndef CENTRIK_CL_COMMON_EXPANSION_TABLE_H
#define CENTRIK_CL_COMMON_EXPANSION_TABLE_H

#include "contract.h"

enum { ELEMENT_FLOAT16, ELEMENT_BFLOAT16, ELEMENT_UINT8, ELEMENT_INT8 };

/* The steps of src/data/input/transform.h, in order. The header is followed by doubles: if
 * is_affine, a shift and then a scale for each column, both padded by MAX_LANES; then, if
 * is_normalized, a divisor and a factor for each row. */
typedef struct expansion_table {
  int element_type;
  int is_boolean;
  int is_affine;
  int is_normalized;
  uint64 power_of_two; /* the bits of a double */
  uint64 grid;         /* the same; 0 if every value of the block is on the grid already */
} expansion_table_t;

#endif
