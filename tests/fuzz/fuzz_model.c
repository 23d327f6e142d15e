/* Model files. The second file is centers.npy. What loads must write, and load again the same. */
#include "harness.h"

#include "io/model/model.h"

#include <math.h>

static centrik_status write_model(arena *arena, const model *model, const char *path) {
  output_set *set = NULL;
  output *output = NULL;
  TRY(output_set_create(arena, &set));
  TRY(output_add(set, "--model", path, &output));
  TRY(model_write(arena, set, output, model));
  return output_set_commit(set, false);
}

centrik_status read_sample(arena *arena, const sample *sample) {
  model loaded;
  model reloaded;
  write_file("model.json", sample->first);
  if (sample->second.bytes) write_file("centers.npy", sample->second);
  TRY(model_load(arena, "model.json", &loaded));
  REQUIRE(write_model(arena, &loaded, "again.json") == CENTRIK_OK);
  REQUIRE(model_load(arena, "again.json", &reloaded) == CENTRIK_OK);
  REQUIRE(reloaded.k == loaded.k && reloaded.columns.count == loaded.columns.count);
  for (int64_t i = 0; loaded.centers && i < loaded.k * model_get_width(&loaded); i++)
    REQUIRE(reloaded.centers[i] == loaded.centers[i] ||
            (isnan(reloaded.centers[i]) && isnan(loaded.centers[i])));
  return CENTRIK_OK;
}
