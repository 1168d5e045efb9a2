<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/loopwright/cells">
    <file>cuda_calls.cuh</file>
    <file>cuda_device.cuh</file>
    <file>emulation.c</file>
    <file>emulation.h</file>
    <file>host.c</file>
    <file>host.h</file>
    <file>lw_cell.cuh</file>
    <file>lw_cell.h</file>
    <file>showing.c</file>
  </gresource>
</gresources>
