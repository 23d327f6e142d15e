/* A file that lists names or numbers: text, or an array of one row or column. */
#ifndef CENTRIK_IO_TABLE_LISTS_LIST_FILE_H
#define CENTRIK_IO_TABLE_LISTS_LIST_FILE_H

#include "io/csv/window.h"
#include "io/format/format.h"

typedef struct list {
  const char *path;
  byte_buffer *text; /* the items, as consecutive NUL-terminated strings */
  int64_t count;
  bool is_binary;
  /* If not NULL, reads the opened source of a Parquet, .npz or .safetensors file. */
  centrik_status (*read_source)(arena *arena, source *source, struct list *list);
} list;

typedef centrik_status text_reader(arena *arena, window *window, list *list);

/* Appends the items of the file at list->path. Calls read_text if the file is not an array. */
centrik_status read_list_file(arena *arena, text_reader *read_text, list *list);

#endif
