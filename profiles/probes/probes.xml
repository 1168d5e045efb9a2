<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/loopwright/probes">
    <file>device.cu</file>
    <file>host.c</file>
  </gresource>
</gresources>
