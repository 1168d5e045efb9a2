<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/loopwright/jupyter">
    <file>kernel.py</file>
  </gresource>
</gresources>
