"""A drop in a tank: the shallow-water equations by Lax and Wendroff.    usage: shallow_water.py [SIDE STEPS]"""

import sys

import numpy as np

g, dt, dx, dy = 9.81, 0.02, 1.0, 1.0


def prepare(side):
    x, y = np.meshgrid(np.linspace(-1, 1, side), np.linspace(-1, 1, side))
    h = 1.0 + 0.5 * np.exp(-20 * ((x - 0.2) ** 2 + y**2))
    return h, np.zeros_like(h), np.zeros_like(h)


def step(h, u, v):
    """h is the depth, and u and v are the momenta."""
    # The walls reflect.
    h[:, 0], u[:, 0], v[:, 0] = h[:, 1], u[:, 1], -v[:, 1]
    h[:, -1], u[:, -1], v[:, -1] = h[:, -2], u[:, -2], -v[:, -2]
    h[0, :], u[0, :], v[0, :] = h[1, :], -u[1, :], v[1, :]
    h[-1, :], u[-1, :], v[-1, :] = h[-2, :], -u[-2, :], v[-2, :]

    # Half a step, on the faces between rows.
    h1, u1, v1, h0, u0, v0 = h[1:, 1:-1], u[1:, 1:-1], v[1:, 1:-1], h[:-1, 1:-1], u[:-1, 1:-1], v[:-1, 1:-1]
    hx = (h1 + h0) / 2 - dt / (2 * dx) * (u1 - u0)
    ux = (u1 + u0) / 2 - dt / (2 * dx) * ((u1**2 / h1 + g / 2 * h1**2) - (u0**2 / h0 + g / 2 * h0**2))
    vx = (v1 + v0) / 2 - dt / (2 * dx) * (u1 * v1 / h1 - u0 * v0 / h0)

    # And on those between columns.
    h1, u1, v1, h0, u0, v0 = h[1:-1, 1:], u[1:-1, 1:], v[1:-1, 1:], h[1:-1, :-1], u[1:-1, :-1], v[1:-1, :-1]
    hy = (h1 + h0) / 2 - dt / (2 * dy) * (v1 - v0)
    uy = (u1 + u0) / 2 - dt / (2 * dy) * (v1 * u1 / h1 - v0 * u0 / h0)
    vy = (v1 + v0) / 2 - dt / (2 * dy) * ((v1**2 / h1 + g / 2 * h1**2) - (v0**2 / h0 + g / 2 * h0**2))

    # The whole step, from the fluxes through the faces.
    h[1:-1, 1:-1] -= dt / dx * (ux[1:] - ux[:-1]) + dt / dy * (vy[:, 1:] - vy[:, :-1])
    u[1:-1, 1:-1] -= (dt / dx * ((ux[1:] ** 2 / hx[1:] + g / 2 * hx[1:] ** 2)
                                 - (ux[:-1] ** 2 / hx[:-1] + g / 2 * hx[:-1] ** 2))
                      + dt / dy * (vy[:, 1:] * uy[:, 1:] / hy[:, 1:] - vy[:, :-1] * uy[:, :-1] / hy[:, :-1]))
    v[1:-1, 1:-1] -= (dt / dx * (ux[1:] * vx[1:] / hx[1:] - ux[:-1] * vx[:-1] / hx[:-1])
                      + dt / dy * ((vy[:, 1:] ** 2 / hy[:, 1:] + g / 2 * hy[:, 1:] ** 2)
                                   - (vy[:, :-1] ** 2 / hy[:, :-1] + g / 2 * hy[:, :-1] ** 2)))


def run(h, u, v, steps):
    for _ in range(steps):
        step(h, u, v)
    return h.max(), h


if __name__ == "__main__":
    side, steps = map(int, sys.argv[1:] or (500, 50))
    crest, h = run(*prepare(side), steps)
    print(f"crest {crest:.6f}, volume {h[1:-1, 1:-1].sum():.3f}")
