"""Launches that repeat unchanged are started in batches, and no launch is lost, repeated or put out of its turn."""

import re

from conftest import INPUTS, each_device

CYCLES = INPUTS / "memory" / "cycles.c"


@each_device
def test_cycles_of_launches_become_graphs(lw, gpu):
    port = lw.port(CYCLES)

    def batches(kind, steps=1001, **env):
        trace = port.compare(40, steps, kind, gpu=gpu, tolerance=1e-10, env=env)
        assert len(trace.kernels) > 2 * steps
        return [int(size) for size in re.findall(r"^lw: graph (\d+)", trace.stderr, re.MULTILINE)]

    assert len(batches("plain")) > 40 and set(batches("plain", 1003)) == {32}
    assert len(batches("watched")) > 30
    assert set(batches("growing")) == {32, 36}
    assert not batches("changing")
    assert not batches("plain", 50)
    assert not batches("plain", LW_GRAPHS="0")
    assert not batches("plain", LW_EVENTS="1")
