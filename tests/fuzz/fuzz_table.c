/* Text tables, and the lists that refer to their rows. */
#include "tables.h"

#include <string.h>

#define BEYOND_SAMPLE_BYTES ((size_t)130 << 10)

/* Returns `start`, many copies of its last line, and `end`, which then lies beyond the inference
 * sample. The copies are padded with spaces, as fewer rows parse faster. */
static content pad_beyond_sample(arena *arena, content start, content end) {
  size_t line = 0;
  while (line < start.size && start.bytes[start.size - line - 1] != '\n') line++;
  char *bytes = arena_allocate(arena, BEYOND_SAMPLE_BYTES + 2 * start.size + end.size + 1024, 1);
  REQUIRE(bytes);
  size_t size = start.size;
  memcpy(bytes, start.bytes, size);
  for (bytes[size++] = '\n'; size < BEYOND_SAMPLE_BYTES; size += line + 512) {
    memset(bytes + size, ' ', line + 511);
    memcpy(bytes + size, start.bytes + start.size - line, line);
    bytes[size + line + 511] = '\n';
  }
  memcpy(bytes + size, end.bytes, end.size);
  return (content){bytes, size + end.size};
}

centrik_status read_sample(arena *arena, const sample *sample) {
  struct sample padded = *sample;
  if (get_option_value(sample, "long") && sample->second.bytes)
    padded.first = pad_beyond_sample(arena, sample->first, sample->second);
  return read_table(arena, &padded, "in.csv");
}
