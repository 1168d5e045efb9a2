<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/loopwright/vulkan">
    <file>Makefile</file>
    <file>README.md</file>
  </gresource>
  <gresource prefix="/loopwright/vulkan-runtime">
    <file>commands.c</file>
    <file>context.c</file>
    <file>context.h</file>
    <file>lw.glsl</file>
    <file>lw_atomics.glsl</file>
    <file>lw_libc.glsl</file>
    <file>lw_maths.glsl</file>
    <file>lw_pairs.glsl</file>
    <file>lw_pass_shapes.glsl</file>
    <file>lw_reductions.glsl</file>
    <file>lw_search.glsl</file>
    <file>lw_search.hpp</file>
    <file>lw_sweeps.glsl</file>
    <file>lw_sweeps.hpp</file>
    <file>lw_vulkan.h</file>
    <file>lw_vulkan.hpp</file>
    <file>memory.c</file>
    <file>passes.c</file>
    <file>probe.comp</file>
    <file>lw_count_in_cells.comp</file>
    <file>lw_fill_cells.comp</file>
    <file>lw_list_neighbours.comp</file>
    <file>lw_place_cells.comp</file>
    <file>lw_survey_points.comp</file>
    <file>records.c</file>
    <file>shaders.c</file>
    <file>spirv.c</file>
  </gresource>
</gresources>
