"""Each query's nearest point in a cloud, by brute force.    usage: neighbours.py [POINTS STEPS]"""

import sys

import numpy as np


def prepare(count):
    rng = np.random.default_rng(1)
    return rng.random((count, 3)), rng.random((count, 3))


def nearest(points, queries):
    difference = queries[:, np.newaxis, :] - points[np.newaxis, :, :]
    distance = np.sqrt(np.sum(difference**2, axis=2))
    return np.argmin(distance, axis=1), np.min(distance, axis=1)


def run(points, queries, steps):
    """Moves the queries a little towards their neighbours, again and again, as in matching two scans."""
    for _ in range(steps):
        index, distance = nearest(points, queries)
        queries = queries + 0.1 * (points[index] - queries)
    return distance.mean(), index


if __name__ == "__main__":
    count, steps = map(int, sys.argv[1:] or (1000, 10))
    distance, index = run(*prepare(count), steps)
    print(f"mean distance {distance:.6f}, first neighbours {index[:4]}")
