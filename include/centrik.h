/* centrik: k-means, k-medoids and k-center clustering on any OpenCL device.
 *
 * The library never prints or exits, and contexts share only a pool of host threads. A context
 * serves one thread at a time; separate contexts work from separate threads. Rows, columns and
 * labels count from 0. */
#ifndef CENTRIK_H
#define CENTRIK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define CENTRIK_API __attribute__((visibility("default")))
#else
#define CENTRIK_API
#endif

#define CENTRIK_MAX_COLUMNS 1048576
#define CENTRIK_MAX_CLUSTERS 16777216
#define CENTRIK_MAX_SEARCHED_NODES 16777216 /* of any graph */

#define CENTRIK_MAX_NODES 32768        /* squared: the most shortest paths kept as a matrix */
#define CENTRIK_SILHOUETTE_ROWS 100000 /* more are sampled, unless `sample` is set */

typedef enum centrik_status {
  CENTRIK_OK = 0,
  CENTRIK_ERROR_ARGUMENT,  /* an option or setting is wrong, whatever the data */
  CENTRIK_ERROR_DATA,      /* the data is wrong, or does not fit the options */
  CENTRIK_ERROR_DEVICE,    /* no usable device, or its driver failed */
  CENTRIK_ERROR_MEMORY,    /* on the host or on a device */
  CENTRIK_ERROR_PRECISION, /* the data needs double precision, and the device has none */
  CENTRIK_ERROR_IO,        /* a file or a read callback failed */
  CENTRIK_CANCELLED        /* the progress callback returned non-zero */
} centrik_status;

CENTRIK_API const char *centrik_version(void);

/* Contexts ------------------------------------------------------------------------------------ */

/* Settings, open devices and compiled kernels. Reuse one, so that they are set up once. */
typedef struct centrik_context centrik_context;

/* Devices are opened on first use, so this fails only for lack of memory. */
CENTRIK_API centrik_status centrik_context_create(centrik_context **context);
CENTRIK_API void centrik_context_destroy(centrik_context *context);

/* The cause of the last failed call on this context. */
CENTRIK_API const char *centrik_context_error(const centrik_context *context);

/* A setting comes from centrik_context_set, else from the environment (`memory_limit` from
 * CENTRIK_MEMORY_LIMIT), else from centrik_context_set_default. None changes a result.
 *
 *   device        auto, auto:INDEX, gpu, cpu, all, an index, part of a name, or a comma list
 *   kernels       auto, cpu or gpu: the kernel variant
 *   threads       CPU threads; 0 for all
 *   memory_limit  bytes on each device, with an optional K, M, G or T; 0 for what it
 *                 and the control group allow. Rows that do not fit are read again for each pass
 *   block_rows    the maximum rows in one device buffer; 0 for as many as fit
 *   cache_dir     where compiled kernels are kept; `off` to keep none
 *   tensor_cores  on or off (the default): prefilter distances on NVIDIA tensor cores
 *   cpu_tile      the tile of each variant, as centrik_tune names it. With a device's name after a
 *   gpu_tile      space it holds for that device alone, and can be set again for others */
CENTRIK_API centrik_status centrik_context_set(centrik_context *context, const char *name,
                                               const char *value);
CENTRIK_API centrik_status centrik_context_set_default(centrik_context *context, const char *name,
                                                       const char *value);

/* Optional: opens the devices now and, if no kernel is cached, starts their compilers. The first
 * call would do both, so a program can overlap them with reading its input on another thread. */
CENTRIK_API centrik_status centrik_context_prepare(centrik_context *context);

/* Devices ------------------------------------------------------------------------------------- */

typedef struct centrik_device_info {
  const char *name;
  const char *kind; /* "cpu", "gpu" or "other" */
  const char *platform;
  const char *driver;
  const char *unusable; /* the reason, or NULL for a usable device */
  int compute_units;
  int64_t memory_bytes;
  bool has_double;
  uint64_t hardware_id; /* equal in all processes that see this physical device; 0 if unknown */
} centrik_device_info;

/* With no usable device this returns CENTRIK_ERROR_DEVICE and a message that says what to
 * install; `count` is set all the same. */
CENTRIK_API centrik_status centrik_device_count(centrik_context *context, int *count);

/* The description lives as long as the context. */
CENTRIK_API centrik_status centrik_device_describe(centrik_context *context, int index,
                                                   const centrik_device_info **info);

/* Teams --------------------------------------------------------------------------------------- */

/* Processes that cluster together, each with some of the rows. centrik_mpi.h makes one of an MPI
 * communicator, and says how calls on a team behave. */
typedef struct centrik_team {
  int rank;
  int size;
  /* Collective: replaces each value with its sum over all ranks, modulo 2^64. 0 on success. */
  int (*add)(void *user, uint64_t *values, int64_t count);
  void *user;
} centrik_team;

/* The team is copied. NULL makes the context a single process again. */
CENTRIK_API centrik_status centrik_context_join(centrik_context *context, const centrik_team *team);

typedef struct centrik_traffic {
  int64_t rounds; /* calls of the team's `add` */
  int64_t bytes;  /* of their values */
} centrik_traffic;

/* Since the context joined its team. */
CENTRIK_API centrik_traffic centrik_context_traffic(const centrik_context *context);

/* Input --------------------------------------------------------------------------------------- */

typedef enum centrik_type {
  CENTRIK_FLOAT32,
  CENTRIK_FLOAT64,
  /* The rest are compact: large inputs stay in that type in memory, and give the result of the same
   * values as float32. None is a `precision`. */
  CENTRIK_FLOAT16,  /* IEEE 754 binary16 */
  CENTRIK_BFLOAT16, /* the upper 16 bits of a float32 */
  CENTRIK_UINT8,
  CENTRIK_INT8
} centrik_type;

/* Writes `count` rows from row `first` to `values`, with no gap between rows. It is called from
 * one thread at a time, in any order, and may be asked for a row again. Returns 0 on success. */
typedef int centrik_read_fn(void *user, int64_t first, int64_t count, void *values);

/* Avoids the copy that `read` makes of streamed rows. `lend` returns the address of the same
 * bytes, such as a file mapping, which must stay valid until `take_back`; or NULL, and `read` is
 * called. */
typedef struct centrik_lender {
  const void *(*lend)(void *user, int64_t first, int64_t count);
  void (*take_back)(void *user, const void *values, int64_t count);
} centrik_lender;

/* Rows that the library borrows for one call and never changes. */
typedef struct centrik_matrix {
  centrik_type type;
  int64_t rows;
  int64_t columns;
  const void *values; /* row-major; or NULL, and `read` supplies the rows */
  int64_t stride;     /* elements from one row to the next; 0 means `columns` */
  centrik_read_fn *read;
  void *user;
  const centrik_lender *lender; /* beside `read`, with the same `user`; or NULL */
  size_t size; /* sizeof(centrik_matrix) to use the fields below; with 0 they are ignored */
  /* Sparse rows (CSR), or NULL. Row i has the entries from row_offsets[i] up to row_offsets[i + 1]
   * of `values` and of `column_indices`, which ascend within a row. */
  const int64_t *row_offsets;
  const int32_t *column_indices;
} centrik_matrix;

typedef struct centrik_row_list {
  const int64_t *rows;
  int64_t count;
} centrik_row_list;

/* Options ------------------------------------------------------------------------------------- */

typedef enum centrik_metric {
  CENTRIK_METRIC_EUCLIDEAN,
  CENTRIK_METRIC_COSINE, /* 1 - cos; an all-zero row is an error */
  /* Of the rest, k-means takes only haversine. */
  CENTRIK_METRIC_SQEUCLIDEAN,
  CENTRIK_METRIC_MANHATTAN,
  CENTRIK_METRIC_CHEBYSHEV,
  CENTRIK_METRIC_HAMMING,   /* the fraction of the columns that differ */
  CENTRIK_METRIC_JACCARD,   /* non-zero is true */
  CENTRIK_METRIC_HAVERSINE, /* rows are latitude and longitude in degrees; distances are km */
  /* Entry [i][j] is the cost of serving row i from site j. A single column is the condensed form
   * of a symmetric matrix: the entries above its diagonal, row by row. Centers are sites, so lists
   * of rows name sites, and a center is one number: its site. Calls that are given centers
   * may leave the other columns unread, and so unchecked. */
  CENTRIK_METRIC_PRECOMPUTED,
  /* The input is undirected edges (from, to, length) between nodes that count from 0. The rows
   * and sites are the nodes, and the costs are the lengths of shortest paths. */
  CENTRIK_METRIC_GRAPH,
  /* The mean, over the columns that both rows have, of min(|a - b| / range, 1), or of a != b in a
   * column of `is_categorical`. NaN is a missing value; rows with no common column are 1 apart. */
  CENTRIK_METRIC_GOWER
} centrik_metric;

typedef enum centrik_objective {
  CENTRIK_OBJECTIVE_SQUARES, /* that of k-means; under a metric that it does not take, the sum */
  CENTRIK_OBJECTIVE_SUM,     /* of distances: that of k-medoids */
  CENTRIK_OBJECTIVE_LARGEST  /* distance of a row of positive weight: that of k-center */
} centrik_objective;

typedef enum centrik_algorithm {
  CENTRIK_ALGORITHM_DEFAULT,
  CENTRIK_ALGORITHM_LLOYD,
  CENTRIK_ALGORITHM_EAGER,
  CENTRIK_ALGORITHM_PAM,
  CENTRIK_ALGORITHM_ALTERNATE,
  CENTRIK_ALGORITHM_GREEDY,
  CENTRIK_ALGORITHM_EXTREME,
  CENTRIK_ALGORITHM_STREAM,
  CENTRIK_ALGORITHM_MINIBATCH
} centrik_algorithm;

/* More effort never gives a worse result. It counts work, not time, so results repeat. */
typedef enum centrik_effort {
  /* Quick with given centers or rows, a radius, a sample or a named algorithm; else normal. */
  CENTRIK_EFFORT_DEFAULT,
  CENTRIK_EFFORT_QUICK,   /* one initialization and one local search: the textbook result */
  CENTRIK_EFFORT_NORMAL,  /* then a bounded search for a better one */
  CENTRIK_EFFORT_THOROUGH /* then a long search for the optimum */
} centrik_effort;

typedef enum centrik_init {
  CENTRIK_INIT_DEFAULT,
  CENTRIK_INIT_KMEANS_PP,
  CENTRIK_INIT_RANDOM,
  CENTRIK_INIT_ROUND_ROBIN,
  CENTRIK_INIT_FARTHEST,
  CENTRIK_INIT_PARALLEL, /* k-means|| */
  CENTRIK_INIT_BUILD     /* PAM's greedy initialization */
} centrik_init;

typedef enum centrik_choice {
  CENTRIK_CHOICE_METRIC,
  CENTRIK_CHOICE_ALGORITHM,
  CENTRIK_CHOICE_EFFORT,
  CENTRIK_CHOICE_INIT
} centrik_choice;

/* The name that users know a value by, such as "kmeans++". Values count up from 0, and the first
 * one past the end gives NULL. A DEFAULT value is named "auto". */
CENTRIK_API const char *centrik_choice_name(centrik_choice choice, int value);

/* The value with this name, or -1. */
CENTRIK_API int centrik_choice_value(centrik_choice choice, const char *name);

/* Whether the problem "kmeans", "kmedoids" or "kcenter" accepts this value; false for other names.
 */
CENTRIK_API bool centrik_choice_is_supported(const char *problem_name, centrik_choice choice,
                                             int value);

/* How input becomes the numbers that distances are computed on: (x - shift) * scale, rounded to
 * `precision`. A fit returns its frame; labelling new rows in it repeats the fit's rounding. */
typedef struct centrik_frame {
  centrik_type precision;
  const double *shift; /* one for each column */
  const double *scale; /* one for each column, not 0; all 1 unless the fit standardized */
} centrik_frame;

/* The stage that is reported before each kernel is compiled, which can take seconds. */
#define CENTRIK_STAGE_COMPILING "compiling"

typedef struct centrik_progress {
  const char *stage;  /* such as "seeding" or "iterating" */
  double fraction;    /* of the entire call, estimated from work; at most 1 */
  double objective;   /* the latest one, or NaN */
  const char *device; /* the name of the first device in use */
} centrik_progress;

/* Called on the caller's thread, several times a second. A non-zero return cancels the call. */
typedef int centrik_progress_fn(void *user, const centrik_progress *progress);

/* Fill with centrik_options_init, then change what you need. New fields go at the end. */
typedef struct centrik_options {
  size_t size;
  int64_t k;
  centrik_metric metric;
  centrik_algorithm algorithm;
  centrik_effort effort;
  centrik_init init;
  const centrik_matrix *init_centers; /* k starting centers, in place of `init` */
  centrik_row_list init_rows;         /* starting rows, in place of `init` */
  const double *weights;              /* one for each row, none negative; NULL for all 1 */
  uint64_t seed;                      /* 0 */
  int64_t restarts;                   /* 1 */
  int64_t max_iterations;             /* 300, for each local search */
  /* Stop when the squared center shifts sum to at most this times the mean variance of the
   * columns. 0: iterate until no label changes. Negative (the default): also stop when an iteration
   * improves the objective by under 1e-5 of it. */
  double tolerance;
  bool standardize;    /* columns to mean 0 and deviation 1; the objective is in those units */
  bool want_distances; /* fill the result's `distances` */
  const centrik_frame *frame; /* predict, transform and score: the frame of the fit */
  centrik_progress_fn *progress;
  void *progress_user;
  centrik_row_list keep;       /* centers that never move, and count in k; distinct */
  centrik_row_list candidates; /* if there are any, the only other rows that may become centers */
  int64_t sample;              /* search on this many sampled rows, then label all; 0 for all */
  double radius;               /* k-center, in place of k; negative (the default) for none */
  centrik_objective objective; /* centrik_predict only: which one to report */
  /* If not 0, tries every k from `k`, which is at least 2, to this; the best silhouette wins. */
  int64_t last_k;
  /* A file to save progress in, and to resume from. One for other rows or options is rejected. */
  const char *checkpoint;
  /* A cancelled search still sets the result, if it has evaluated any centers: the last of those,
   * with no labels, distances, sizes or objective. */
  bool want_partial;
  /* centrik_predict only: if not 0, also find each row's nearest neighbor_count centers. */
  int64_t neighbor_count;
  /* k-means: return the centers alone, with no labels, distances, sizes or objective. It skips the
   * last labelling where that is a separate pass, as after mini-batches or a sample. */
  bool centers_only;
  /* k-means and k-medoids: hard bounds on each cluster's size; 0 for none. Labels then need not be
   * those of the nearest centers. */
  double min_size;
  double max_size;
  bool balanced;         /* sizes differ by at most one row */
  const double *demands; /* k-medoids: what each row adds to a size; NULL for all 1 */
  /* This many rows cost nothing, count toward no size, and get label -1. Under 1, a fraction. */
  double outlier_count;
  /* k-medoids and k-center: centers are rows of this table, which `center_rows`, `init_rows`,
   * `keep` and `candidates` then index. */
  const centrik_matrix *sites;
  bool directed; /* a graph's edges are one-way; a row's cost is the path from its center to it */
  const bool *is_categorical; /* Gower's distance: one for each column; NULL for none */
} centrik_options;

CENTRIK_API void centrik_options_init_sized(centrik_options *options, size_t size);
#define centrik_options_init(options) centrik_options_init_sized(options, sizeof(centrik_options))

/* Results ------------------------------------------------------------------------------------- */

typedef struct centrik_scores {
  double silhouette;
  double medoid_silhouette; /* with each cluster's medoid, or given center, in place of its rows */
  double davies_bouldin;    /* these two are Euclidean under any metric that has means, else NaN */
  double calinski_harabasz;
  int64_t silhouette_rows; /* that both silhouettes are of */
} centrik_scores;

typedef struct centrik_tried_k {
  int64_t k;
  double objective;
  double silhouette;
} centrik_tried_k;

/* Allocated by the library, which may add fields at the end. */
typedef struct centrik_result {
  int64_t k; /* fewer than asked for if the data has fewer distinct rows */
  int64_t rows;
  int64_t columns;            /* of a center: 1 under `precomputed` and `graph` */
  double objective;           /* of these centers over all rows */
  const int32_t *labels;      /* one for each row */
  const double *distances;    /* each row's to its center, never squared; NULL unless asked for */
  const double *centers;      /* k x columns, in the input's units and precision */
  const int64_t *center_rows; /* k row numbers where centers are rows, else NULL */
  const int64_t *sizes;       /* rows in each cluster */
  int64_t iterations;
  bool converged; /* the last local search stopped before max_iterations */
  centrik_frame frame;
  const char *const *warnings; /* ends with NULL */
  const char *const *devices;  /* names; ends with NULL */
  double compile_seconds;
  double fit_seconds; /* from rows in host memory to labels in host memory, less compiling */
  double lower_bound; /* no allowed centers have a smaller objective; NaN if nothing is proven */
  bool objective_is_bound;      /* the true objective may be smaller */
  const centrik_scores *scores; /* NULL where none were computed */
  /* k-center: for each center, the distance of the farthest row when it was picked; infinite for
   * the first and for given ones. NULL above quick effort. */
  const double *center_gaps;
  double label_seconds; /* k-center: the part of `fit_seconds` after the centers were chosen */
  const centrik_tried_k *tried; /* with `last_k`: each k of the range, ascending */
  int64_t tried_count;
  /* With options.neighbor_count, rows x neighbor_count: each row's nearest centers, nearest first
   * and the lowest label of a tie first, and the distances to them. Otherwise 0 and NULL. */
  int64_t neighbor_count;
  const int32_t *neighbor_labels;
  const double *neighbor_distances;
  const double *loads;   /* with options.demands, the sum of those in each cluster; else NULL */
  int64_t outlier_count; /* rows with label -1 */
} centrik_result;

CENTRIK_API void centrik_result_free(centrik_result *result);

/* Clustering ---------------------------------------------------------------------------------- */

/* Each call sets `*result`, to NULL on failure (but see `want_partial`). A call that labels rows
 * recomputes a few sampled labels and distances on the host, and fails with CENTRIK_ERROR_DEVICE if
 * the device's differ in any bit. */

/* Minimizes the sum of squared distances (cosine: of 1 - cos; haversine: of squared chords, in
 * square km). Centers are means, projected onto the sphere under those two metrics. */
CENTRIK_API centrik_status centrik_kmeans(centrik_context *context, const centrik_matrix *rows,
                                          const centrik_options *options, centrik_result **result);

/* One step of online k-means, on a batch of any number of rows: each of the k `init_centers` moves
 * toward the mean of its rows. center_weights[k] is the weight behind each center, all 0 at the
 * start; a successful call updates it. Without `init_centers`, the batch needs k rows, and is first
 * fitted as by centrik_kmeans. Pass the result's centers to the next call. The result always has k
 * centers, and labels the batch with them unless `centers_only` is set. The metric is Euclidean or
 * cosine, and `standardize`, `checkpoint` and `want_partial` are ignored. */
CENTRIK_API centrik_status centrik_kmeans_update(centrik_context *context,
                                                 const centrik_matrix *rows, double *center_weights,
                                                 const centrik_options *options,
                                                 centrik_result **result);

/* Minimizes the sum of distances; centers are rows. On very large inputs the default algorithm
 * estimates swaps on a sample, and a warning says so; a `sample` of all the rows turns that off. */
CENTRIK_API centrik_status centrik_kmedoids(centrik_context *context, const centrik_matrix *rows,
                                            const centrik_options *options,
                                            centrik_result **result);

/* Minimizes the maximum distance of a row of positive weight; centers are rows. The kept rows
 * come first, then the starting rows, which may be fewer than k. With a radius, k must be 0. */
CENTRIK_API centrik_status centrik_kcenter(centrik_context *context, const centrik_matrix *rows,
                                           const centrik_options *options, centrik_result **result);

/* The first k rows in farthest-first order, from the starting rows or row 0, as `center_rows`. It
 * goes on through equal rows, lowest first. The result has no labels, distances or sizes. */
CENTRIK_API centrik_status centrik_farthest_points(centrik_context *context,
                                                   const centrik_matrix *rows,
                                                   const centrik_options *options,
                                                   centrik_result **result);

/* These two solve problem_count independent problems with the same options, and set results[i] for
 * problems[i], or all to NULL on failure; the message then names the problem's index. The problems
 * may differ in their row counts, and no result depends on another problem. `weights` has those of
 * all problems in order, and `init_centers` is an array with a matrix for each problem. */
CENTRIK_API centrik_status centrik_kmeans_batch(centrik_context *context,
                                                const centrik_matrix *problems,
                                                int64_t problem_count,
                                                const centrik_options *options,
                                                centrik_result **results);
CENTRIK_API centrik_status centrik_farthest_points_batch(centrik_context *context,
                                                         const centrik_matrix *problems,
                                                         int64_t problem_count,
                                                         const centrik_options *options,
                                                         centrik_result **results);

/* Labels each row with its nearest center; ties go to the lowest index. It uses the options'
 * metric, weights, frame, objective, want_distances, neighbor_count and progress, and ignores the
 * other fields. */
CENTRIK_API centrik_status centrik_predict(centrik_context *context, const centrik_matrix *rows,
                                           const centrik_matrix *centers,
                                           const centrik_options *options, centrik_result **result);

/* Fills `distances`, rows x centers, with each row's distance to each center: never squared, and
 * 1 - cos under the cosine metric. It uses the options' metric, frame and progress. */
CENTRIK_API centrik_status centrik_transform(centrik_context *context, const centrik_matrix *rows,
                                             const centrik_matrix *centers,
                                             const centrik_options *options, double *distances);

/* Scores any labelling, which has a label for each row; a negative label or a weight of 0
 * excludes its row. It uses the options' metric, weights, standardize, frame, sample, seed and
 * progress, and `init_centers` as the medoids, and ignores the other fields. The result has
 * `scores`, `k`, `sizes` and `rows` (those included), and no labels, centers or objective. */
CENTRIK_API centrik_status centrik_score(centrik_context *context, const centrik_matrix *rows,
                                         const int32_t *labels, const centrik_options *options,
                                         centrik_result **result);

/* Streams ------------------------------------------------------------------------------------- */

/* k-center over rows that are seen once, in memory that depends on k and the columns alone. How
 * the rows are cut into pushes changes nothing. The context must outlive the stream. */
typedef struct centrik_stream centrik_stream;

/* It uses the options' k, metric and progress. */
CENTRIK_API centrik_status centrik_stream_create(centrik_context *context,
                                                 const centrik_options *options,
                                                 centrik_stream **stream);
CENTRIK_API void centrik_stream_destroy(centrik_stream *stream);

/* `weights` is NULL, or has one for each of these rows. After a failure the stream takes no more.
 */
CENTRIK_API centrik_status centrik_stream_push(centrik_stream *stream, const centrik_matrix *rows,
                                               const double *weights);

/* Ends the stream. The result has no labels or sizes, and its objective is an upper bound. */
CENTRIK_API centrik_status centrik_stream_finish(centrik_stream *stream, centrik_result **result);

/* Diagnostics --------------------------------------------------------------------------------- */

typedef struct centrik_check {
  const char *name;
  const char *device;
  const char *failure; /* what was wrong, or NULL */
} centrik_check;

/* The check lasts until this returns. A non-zero return cancels the call. */
typedef int centrik_check_fn(void *user, const centrik_check *check);

/* Compares the kernels' answers with the host's, on each chosen device in turn, and reports each
 * check unless `report` is NULL. If any fails, the status is CENTRIK_ERROR_DEVICE and the message
 * names the first. A quick test leaves a CPU's kernels unoptimized, as small jobs do. */
CENTRIK_API centrik_status centrik_selftest(centrik_context *context, bool is_quick,
                                            centrik_check_fn *report, void *user);

/* A rate or fraction that does not apply to a job is NaN. */
typedef struct centrik_timing {
  const char *job;
  const char *device;
  double seconds;         /* the best of a few runs, with no compiling */
  double fmas_per_second; /* one column of one distance counts as one fused multiply-add */
  double bytes_per_second;
  double share_of_limit; /* that rate, over the device's own in the job that measures its limit */
} centrik_timing;

/* The timing lasts until this returns, and its names as long as the context. A non-zero return
 * cancels the call. */
typedef int centrik_timing_fn(void *user, const centrik_timing *timing);

/* Times the same jobs, in the same order, on each chosen device in turn. A quick run has tiny jobs
 * and leaves a CPU's kernels unoptimized, so it shows only that they run. */
CENTRIK_API centrik_status centrik_bench(centrik_context *context, bool is_quick,
                                         centrik_timing_fn *report, void *user);

typedef struct centrik_tuning {
  const char *device;
  const char *setting; /* "cpu_tile" or "gpu_tile" */
  const char *tile;
  const char *failure; /* why the device cannot use it, or NULL */
  double speed;        /* over that of the default tile; NaN after a failure */
  bool is_best;        /* true for one tile of each device */
} centrik_tuning;

/* The tuning lasts until this returns. A non-zero return cancels the call. */
typedef int centrik_tuning_fn(void *user, const centrik_tuning *tuning);

/* Times every tile that fits each chosen device, and reports them, the default one first. Another
 * is the best only if it is 5% faster and passes the self-test. No setting changes. A quick run
 * tries two tiles on tiny jobs, with no self-test, so it shows only that they run. */
CENTRIK_API centrik_status centrik_tune(centrik_context *context, bool is_quick,
                                        centrik_tuning_fn *report, void *user);

#ifdef __cplusplus
}
#endif

#endif
