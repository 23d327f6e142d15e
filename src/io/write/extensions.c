#include "io/write/extensions.h"

#include "base/numbers.h"
#include "io/file/file_name.h"
#include "io/parquet/parquet.h"

#include <string.h>

static const char *const known_extensions[] = {
    ".7z",     ".arff",   ".arrow",       ".avro",     ".bvecs", ".bz2",     ".csv",   ".db",
    ".docx",   ".dta",    ".fbin",        ".feather",  ".fvecs", ".geojson", ".gpkg",  ".h5",
    ".hdf5",   ".htm",    ".html",        ".i8bin",    ".ibin",  ".u8bin",   ".ivecs", ".joblib",
    ".jpg",    ".json",   ".jsonl",       ".kml",      ".lz4",   ".mat",     ".mtx",   ".nc",
    ".ndjson", ".npy",    ".npz",         ".obj",      ".ods",   ".onnx",    ".orc",   ".parquet",
    ".pdf",    ".pickle", ".pkl",         ".ply",      ".png",   ".pq",      ".pt",    ".rda",
    ".rdata",  ".rds",    ".safetensors", ".sas7bdat", ".sav",   ".shp",     ".sql",   ".sqlite",
    ".svg",    ".tar",    ".tgz",         ".tif",      ".toml",  ".tsv",     ".xls",   ".xlsb",
    ".xlsm",   ".xlsx",   ".xml",         ".xz",       ".yaml",  ".yml",     ".zip"};

/* Searched with strstr, so no known extension may be a prefix of one of these. */
static const char *const supported_extensions[] = {
    [CONTENT_COLUMN] = ".npy, .csv, .tsv or .txt",
    [CONTENT_CENTERS] = ".npy, .fvecs, .fbin, .csv, .tsv or .txt",
    [CONTENT_TABLE] = ".csv, .tsv, .txt, .parquet or .pq",
    [CONTENT_MODEL] = ".json"};

centrik_status check_output_extension(error_state *error_state, const char *option,
                                      const char *path, output_content content) {
  if (path && content == CONTENT_TABLE && has_parquet_extension(path))
    return parquet_load_library(error_state, CENTRIK_ERROR_ARGUMENT, path);
  for (int i = 0; path && i < COUNT_OF(known_extensions); i++) {
    const char *extension = known_extensions[i];
    if (!has_extension(path, extension) || strstr(supported_extensions[content], extension))
      continue;
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "%s cannot write %s in the %s format; give a name that ends in %s", option, path,
                extension, supported_extensions[content]);
  }
  return CENTRIK_OK;
}
