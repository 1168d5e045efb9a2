"""Seeded random loop programs, which test verdicts against real dependences and ports against their originals."""
