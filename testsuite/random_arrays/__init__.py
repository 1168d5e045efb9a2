"""Seeded random array programs, which test loopwright.numpy against NumPy."""
