"""The projection of vectors onto their main directions, which is all that the graph holds of them."""

from typing import NamedTuple

import numpy as np

from memd.index.arrays import Array

# Of 100,000 vectors of 384 dimensions, the nearest 700 by 96 of them hold 99% of the true nearest ten; by 64, 94%.
WIDTH = 96


class Projection(NamedTuple):
    """A sample's mean and principal components."""

    mean: Array
    directions: Array  # one in each column
    population: int  # how many vectors the sample was taken from

    @classmethod
    def fitted(cls, sample: Array, population: int) -> "Projection":
        mean = sample.mean(axis=0)
        _, directions = np.linalg.eigh((sample - mean).T @ (sample - mean))
        return cls(mean, np.ascontiguousarray(directions[:, -WIDTH:]), population)

    def of_stored(self, vectors: Array) -> Array:
        """Unit vectors, with which the graph finds more of the nearest than with their own lengths."""
        narrow = (vectors - self.mean) @ self.directions
        unit: Array = narrow / np.linalg.norm(narrow, axis=1, keepdims=True).clip(1e-6)
        return unit

    def of_query(self, query: Array) -> Array:
        """Not centred: the mean adds the same to its product with every stored vector."""
        narrow: Array = query @ self.directions
        return narrow
