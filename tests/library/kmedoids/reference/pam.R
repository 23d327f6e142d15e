# Records what R's cluster::pam finds, for test_kmedoids_pam.c:
#   CENTRIK_DATA_DIR=... Rscript pam.R > pam.inc
library(cluster)

# The test generates the same rows: integers around six corners, from Lehmer's generator.
generate_rows <- function(rows, columns, seed) {
  values <- numeric(rows * columns)
  for (i in seq_along(values)) {
    seed <- (seed * 48271) %% 2147483647
    row <- (i - 1) %/% columns
    column <- (i - 1) %% columns
    values[i] <- seed %% 100000 + 40000 * (((row %% 6) * (column + 1)) %% 5)
  }
  matrix(values, rows, columns, byrow = TRUE)
}

read_public_rows <- function(path, rows, columns) {
  text <- readLines(file.path(Sys.getenv("CENTRIK_DATA_DIR"), path), rows)
  matrix(scan(text = gsub(",", " ", text), quiet = TRUE), rows, columns, byrow = TRUE)
}

print_records <- function(path, rows, columns, k) {
  points <- if (path == "") generate_rows(rows, columns, rows + k) else read_public_rows(path, rows, columns)
  for (metric in c("euclidean", "manhattan")) {
    medoids <- sort(pam(points, k, metric = metric)$id.med)
    total <- sum(apply(as.matrix(dist(points, metric))[, medoids, drop = FALSE], 1, min))
    cat(sprintf('{"%s", %d, %d, %d, "%s", %.12g, {%s}},\n', path, rows, columns, k, metric, total,
                paste(medoids - 1, collapse = ", ")))
  }
}

cat(sprintf("/* Written by pam.R, with cluster %s. */\n", packageVersion("cluster")))
print_records("", 41, 2, 1)
print_records("", 90, 3, 2)
print_records("", 150, 2, 6)
print_records("", 200, 5, 4)
print_records("", 257, 16, 7)
print_records("", 300, 17, 12)
print_records("", 333, 40, 5)
print_records("", 520, 4, 9)
print_records("", 600, 8, 3)
print_records("", 700, 3, 12)
print_records("real/wine/wine.csv", 178, 14, 3)
print_records("sipu/a1.data.gz", 900, 2, 8)
print_records("sipu/s1.data.gz", 1200, 2, 5)
