"""Customer segments from a mixed table: numbers, text, booleans and missing values."""

import numpy as np
import pandas as pd

import centrik

generator = np.random.default_rng(0)
segments = generator.integers(3, size=600)
customers = pd.DataFrame(
    {
        "plan": np.array(["free", "family", "business"])[segments],
        "region": generator.choice(["north", "south"], 600, p=[0.8, 0.2]),
        "age": generator.normal(np.array([24, 41, 48])[segments], 5).round(),
        "spend": generator.lognormal(np.array([1, 3.5, 5])[segments], 0.2).round(),
        "autopay": generator.random(600) < np.array([0.1, 0.9, 0.9])[segments],
    }
)
customers.loc[::10, "age"] = np.nan

# Gower's distance needs no encoding, scaling or imputation, and each center is a real customer.
model = centrik.KMedoids(3, metric="gower")
labels = model.fit_predict(customers)
print(customers.iloc[model.medoid_indices_].assign(customers=np.bincount(labels)))

# A new row may lack values, or have a category that the fit never saw.
newcomer = pd.DataFrame([["business", "abroad", None, 160, True]], columns=customers.columns)
print("the newcomer is in segment", model.predict(newcomer)[0])
