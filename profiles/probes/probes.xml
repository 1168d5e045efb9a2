<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/loopwright/probes">
    <file>device.cu</file>
    <file>host.c</file>
    <file>sampler.c</file>
    <file>sampler.h</file>
    <file>watcher.c</file>
    <file>watcher.h</file>
  </gresource>
</gresources>
