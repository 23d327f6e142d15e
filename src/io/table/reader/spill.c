#include "io/table/reader/spill.h"

#include "base/elements/element_type.h"
#include "base/numbers.h"
#include "io/file/byte_buffer.h"
#include "io/file/stream.h"

enum { FLOAT_BUFFER_LENGTH = 1 << 15 };

/* Consecutive values of one type in one file. */
typedef struct segment {
  int64_t first, end; /* indices among all values of the spill */
  const input_file *file;
  int64_t offset;
  bool is_float32;
} segment;

/* Each writer has its own file, as concurrent writes to one file would be serialized. */
typedef struct writer {
  input_file file;
  segment pending; /* written but not yet appended; `file` is NULL if there is none */
  float floats[FLOAT_BUFFER_LENGTH];
} writer;

struct spill {
  error_state *error_state;
  centrik_type type;
  int64_t column_count;
  int64_t value_count; /* of values */
  byte_buffer *segments;
  writer *writers;
  double doubles[FLOAT_BUFFER_LENGTH]; /* for reads of another type */
};

centrik_status spill_create(arena *arena, const char *name, int64_t column_count, int writer_count,
                            spill **created) {
  ALLOCATE(arena, *created, 1);
  spill *spill = *created;
  spill->error_state = arena->error_state;
  spill->type = CENTRIK_FLOAT64;
  spill->column_count = column_count;
  ALLOCATE(arena, spill->writers, writer_count);
  for (int writer_index = 0; writer_index < writer_count; writer_index++)
    TRY(temporary_file_create(arena, name, &spill->writers[writer_index].file));
  return byte_buffer_create(arena, &spill->segments);
}

centrik_status spill_write(spill *spill, int writer_index, const double *values, int64_t count,
                           bool is_float32_exact, error_state *error_state) {
  writer *writer = &spill->writers[writer_index];
  input_file *file = &writer->file;
  writer->pending = (segment){.file = file, .offset = file->size, .is_float32 = is_float32_exact};
  if (!is_float32_exact)
    return temporary_file_append(file, values, (size_t)count * sizeof *values, error_state);
  for (int64_t done = 0; done < count; done += FLOAT_BUFFER_LENGTH) {
    int64_t chunk = min_int64(FLOAT_BUFFER_LENGTH, count - done);
    for (int64_t i = 0; i < chunk; i++) writer->floats[i] = (float)values[done + i];
    TRY(temporary_file_append(file, writer->floats, (size_t)chunk * sizeof(float), error_state));
  }
  return CENTRIK_OK;
}

centrik_status spill_append(spill *spill, int writer_index, const double *values, int64_t count,
                            bool is_float32_exact) {
  segment *written = &spill->writers[writer_index].pending;
  if (!written->file)
    TRY(spill_write(spill, writer_index, values, count, is_float32_exact, spill->error_state));
  written->first = spill->value_count;
  written->end = spill->value_count += count;
  TRY(byte_buffer_append(spill->segments, written, sizeof *written));
  written->file = NULL;
  return CENTRIK_OK;
}

static const segment *find_segment(const spill *spill, int64_t value) {
  const segment *segments = BUFFER_ITEMS(spill->segments, segment);
  int64_t low = 0;
  for (int64_t high = BUFFER_COUNT(spill->segments, segment); low < high;) {
    int64_t middle = (low + high) / 2;
    if (segments[middle].end <= value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return &segments[low];
}

void spill_set_type(spill *spill, centrik_type type) {
  spill->type = type;
}

int spill_read(void *user, int64_t first, int64_t count, void *values) {
  spill *spill = user;
  char *output = values;
  float *floats = spill->writers->floats;
  int64_t position = first * spill->column_count, end = position + count * spill->column_count;
  if (position < 0 || end > spill->value_count) return 1;
  while (position < end) {
    const segment *from = find_segment(spill, position);
    int64_t chunk = min_int64(min_int64(from->end, end) - position, FLOAT_BUFFER_LENGTH);
    int64_t size = from->is_float32 ? sizeof(float) : sizeof(double);
    double *to = spill->type == CENTRIK_FLOAT64 ? (void *)output : spill->doubles;
    void *bytes = from->is_float32 ? (void *)floats : to;
    if (input_file_read_at(from->file, from->offset + (position - from->first) * size, bytes,
                           (size_t)(chunk * size), spill->error_state)) {
      return 1;
    }
    for (int64_t i = 0; from->is_float32 && i < chunk; i++) to[i] = floats[i];
    if (to == spill->doubles) narrow_values(spill->type, to, chunk, output);
    position += chunk;
    output += (size_t)chunk * get_type_size(spill->type);
  }
  return 0;
}
