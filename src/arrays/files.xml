<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/loopwright/arrays">
    <file>starting.cuh</file>
    <file>unwatched.h</file>
  </gresource>
</gresources>
