/* The header of a PLY file, which declares its elements and their properties. */
#ifndef CENTRIK_IO_PLY_PLY_HEADER_H
#define CENTRIK_IO_PLY_PLY_HEADER_H

#include "io/array/array.h"

typedef struct ply_property {
  const char *name;
  element value;
  element length; /* of a list; its size is 0 for a scalar */
} ply_property;

typedef struct ply_element {
  const char *name;
  int64_t record_count;
  const ply_property *properties;
  int64_t property_count; /* at least 1, unless record_count is 0 */
} ply_element;

typedef struct ply_header {
  bool is_ascii;
  int64_t size; /* in bytes */
  int64_t line_count;
  const ply_element *elements;
  int64_t element_count;
} ply_header;

/* Reads the header, and leaves `stream` at the first record. `name` is used in messages. */
centrik_status ply_read_header(arena *arena, const char *name, stream *stream, ply_header *header);

#endif
