"""A FAISS inverted-file index whose lists are centrik's clusters."""

import faiss
import numpy as np

import centrik

ROW_COUNT, QUERY_COUNT, DIMENSION, LIST_COUNT, NEIGHBOR_COUNT = 5000, 200, 16, 50, 10

generator = np.random.default_rng(0)
topics = 2 * generator.normal(size=(100, DIMENSION))
vectors = generator.normal(generator.choice(topics, ROW_COUNT + QUERY_COUNT)).astype(np.float32)
rows, queries = vectors[:ROW_COUNT], vectors[ROW_COUNT:]

# FAISS assigns the rows itself, so the fit skips their labels. For inner products of unit vectors,
# use metric="cosine", IndexFlatIP and faiss.METRIC_INNER_PRODUCT.
model = centrik.KMeans(LIST_COUNT, effort="quick", compute_labels=False).fit(rows)

# An index whose quantizer already has the centers needs no training.
quantizer = faiss.IndexFlatL2(DIMENSION)
quantizer.add(model.cluster_centers_)
index = faiss.IndexIVFFlat(quantizer, DIMENSION, model.n_clusters_)
index.add(rows)

index.nprobe = 4
_, neighbors = index.search(queries, NEIGHBOR_COUNT)
_, exact_neighbors = faiss.knn(queries, rows, NEIGHBOR_COUNT)
recall = (neighbors[:, :, None] == exact_neighbors[:, None, :]).any(axis=2).mean()
print(f"recall@{NEIGHBOR_COUNT} is {recall:.3f} with {index.nprobe} of {index.nlist} lists")
