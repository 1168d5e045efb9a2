"""The prices of European options as they near expiry.    usage: black_scholes.py [OPTIONS STEPS]"""

import sys

import numpy as np


def prepare(count):
    rng = np.random.default_rng(1)
    return rng.uniform(50, 150, count), rng.uniform(60, 140, count), rng.uniform(1, 5, count)


def normal_cdf(x):
    """Abramowitz and Stegun's formula 26.2.17."""
    k = 1 / (1 + 0.2316419 * np.abs(x))
    series = k * (0.319381530 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))))
    tail = np.exp(-0.5 * x**2) / np.sqrt(2 * np.pi) * series
    return np.where(x < 0, tail, 1 - tail)


def prices(spot, strike, years, rate=0.03, volatility=0.25):
    spread = volatility * np.sqrt(years)
    d1 = (np.log(spot / strike) + (rate + volatility**2 / 2) * years) / spread
    d2 = d1 - spread
    discounted = strike * np.exp(-rate * years)
    call = spot * normal_cdf(d1) - discounted * normal_cdf(d2)
    return call, call - spot + discounted


def run(spot, strike, years, steps):
    values = []
    for step in range(steps):
        call, put = prices(spot, strike, years - step / steps)
        values.append(np.mean(call + put))
    return sum(values) / steps, call


if __name__ == "__main__":
    count, steps = map(int, sys.argv[1:] or (1_000_000, 10))
    value, call = run(*prepare(count), steps)
    print(f"mean straddle {value:.6f}, dearest call {call.max():.6f}")
