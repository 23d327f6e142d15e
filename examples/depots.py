"""Depots with capacities: which towns get one, and which depot serves each town."""

from pathlib import Path

import numpy as np

import centrik

DEPOT_COUNT = 5

towns = np.genfromtxt(
    Path(__file__).with_name("towns.csv"), None, delimiter=",", names=True, encoding="utf-8"
)
locations = np.column_stack([towns["latitude"], towns["longitude"]])
people = towns["population"]
capacity = round(1.1 * people.sum() / DEPOT_COUNT)

# `demand` fills the depots. `sample_weight` makes the objective the kilometers of all people.
model = centrik.KMedoids(DEPOT_COUNT, metric="haversine", size_max=capacity)
model.fit(locations, sample_weight=people, demand=people)

for depot, (row, load) in enumerate(zip(model.medoid_indices_, model.loads_, strict=True)):
    town_count = np.count_nonzero(model.labels_ == depot)
    print(f"{towns['town'][row]} serves {town_count} towns: {load:.0f} of {capacity} people")
print(f"the mean distance to a depot is {model.inertia_ / people.sum():.1f} km")
