<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/loopwright/library">
    <file>README.md</file>
  </gresource>
  <gresource prefix="/loopwright/callable">
    <file>callable.mk</file>
    <file>calling.c</file>
    <file>exported.txt</file>
    <file>lending.c</file>
    <file>lw_callable.h</file>
  </gresource>
</gresources>
