<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/loopwright/directives">
    <file>Makefile</file>
    <file>README.md</file>
  </gresource>
  <gresource prefix="/loopwright/headers">
    <file>lw_blocks.h</file>
    <file>lw_indices.h</file>
    <file>lw_deep_copy.h</file>
  </gresource>
  <gresource prefix="/loopwright/gomp">
    <file>device.c</file>
    <file>device.h</file>
    <file>launches.c</file>
    <file>queues.c</file>
  </gresource>
  <gresource prefix="/loopwright/emulation">
    <file>sizes.c</file>
  </gresource>
</gresources>
