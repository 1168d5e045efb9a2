"""Laplace's equation on a square plate with one hot edge, by Jacobi's method.    usage: jacobi.py [SIDE STEPS]"""

import sys

import numpy as np


def prepare(side):
    u = np.zeros((side, side))
    u[0, :] = 100.0
    return (u,)


def run(u, steps, tolerance=1e-9):
    for _ in range(steps):
        new = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
        change = np.sqrt(np.sum((new - u[1:-1, 1:-1]) ** 2))
        u[1:-1, 1:-1] = new
        if change < tolerance:
            break
    return change, u


if __name__ == "__main__":
    side, steps = map(int, sys.argv[1:] or (1000, 100))
    change, u = run(*prepare(side), steps)
    print(f"last change {change:.6f}, mean temperature {u.mean():.6f}")
