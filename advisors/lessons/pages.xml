<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/loopwright/lessons">
    <file alias="parallel">parallel.md</file>
  </gresource>
</gresources>
