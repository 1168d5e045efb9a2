<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/loopwright/mpi">
    <file>RANKS.md</file>
    <file>job.slurm</file>
  </gresource>
  <gresource prefix="/loopwright/ranks">
    <file>boxes.c</file>
    <file>boxes.h</file>
    <file>exchange.c</file>
    <file>exchange.h</file>
    <file>footprints.c</file>
    <file>footprints.h</file>
    <file>lw_ranks.cuh</file>
    <file>lw_ranks.h</file>
    <file>once.c</file>
    <file>ranks.mk</file>
    <file>renamed.txt</file>
    <file>results.c</file>
    <file>results.h</file>
    <file>runs.c</file>
    <file>sets.c</file>
    <file>sets.h</file>
    <file>shares.c</file>
    <file>shares.h</file>
    <file>sums.c</file>
    <file>sums.h</file>
    <file>world.c</file>
    <file>world.h</file>
  </gresource>
</gresources>
