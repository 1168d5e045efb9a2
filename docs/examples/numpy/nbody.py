"""A cluster of stars under gravity, by direct sums and leapfrog steps.    usage: nbody.py [BODIES STEPS]"""

import sys

import numpy as np

G, dt, softening = 1.0, 0.001, 0.1


def prepare(count):
    rng = np.random.default_rng(1)
    return rng.standard_normal((count, 3)), 0.1 * rng.standard_normal((count, 3)), rng.uniform(1, 2, count) / count


def acceleration(position, mass):
    x, y, z = position[:, 0], position[:, 1], position[:, 2]
    dx = x[np.newaxis, :] - x[:, np.newaxis]
    dy = y[np.newaxis, :] - y[:, np.newaxis]
    dz = z[np.newaxis, :] - z[:, np.newaxis]
    pull = G * mass * (dx**2 + dy**2 + dz**2 + softening**2) ** -1.5
    return np.stack([np.sum(dx * pull, axis=1), np.sum(dy * pull, axis=1), np.sum(dz * pull, axis=1)], axis=1)


def run(position, velocity, mass, steps):
    for _ in range(steps):
        position += dt / 2 * velocity
        velocity += dt * acceleration(position, mass)
        position += dt / 2 * velocity
    return 0.5 * np.sum(mass * np.sum(velocity**2, axis=1)), position


if __name__ == "__main__":
    count, steps = map(int, sys.argv[1:] or (1000, 10))
    energy, position = run(*prepare(count), steps)
    print(f"kinetic energy {energy:.8f}, radius {np.linalg.norm(position, axis=1).mean():.6f}")
