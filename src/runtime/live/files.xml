<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/loopwright/live">
    <file>capturing.c</file>
    <file>channel.c</file>
    <file>channel.h</file>
    <file>comparing.c</file>
    <file>compiler.c</file>
    <file>exported.txt</file>
    <file>held.h</file>
    <file>holding.c</file>
    <file>inspecting.c</file>
    <file>live.mk</file>
    <file>loaded.h</file>
    <file>loaded_cuda.c</file>
    <file>loaded_emulated.c</file>
    <file>lw_attempt.cuh</file>
    <file>lw_draft.cuh</file>
    <file>lw_libc.cuh</file>
    <file>snapshot.h</file>
    <file>stopwatch.c</file>
    <file>stopwatch.h</file>
    <file>worker.c</file>
  </gresource>
</gresources>
