<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/loopwright/lessons/independent">
    <file alias="last-value">last-value.md</file>
    <file alias="parallel">parallel.md</file>
    <file alias="reduction">reduction.md</file>
    <file alias="scatter-update">scatter-update.md</file>
  </gresource>
  <gresource prefix="/loopwright/lessons/guarded">
    <file alias="index-repeats">index-repeats.md</file>
    <file alias="index-wraps">index-wraps.md</file>
    <file alias="may-overlap">may-overlap.md</file>
    <file alias="ranges-overlap">ranges-overlap.md</file>
    <file alias="shared-rows">shared-rows.md</file>
    <file alias="size-dependent">size-dependent.md</file>
    <file alias="unused-branch">unused-branch.md</file>
    <file alias="data-check">data-check.md</file>
    <file alias="own-slice">own-slice.md</file>
    <file alias="set-first">set-first.md</file>
  </gresource>
  <gresource prefix="/loopwright/lessons/serial">
    <file alias="anti-dependence">anti-dependence.md</file>
    <file alias="carried-scalar">carried-scalar.md</file>
    <file alias="early-exit">early-exit.md</file>
    <file alias="flow-dependence">flow-dependence.md</file>
    <file alias="hidden-state">hidden-state.md</file>
    <file alias="input-output">input-output.md</file>
    <file alias="output-dependence">output-dependence.md</file>
  </gresource>
  <gresource prefix="/loopwright/lessons/unknown">
    <file alias="allocates">allocates.md</file>
    <file alias="budget">budget.md</file>
    <file alias="compile-error">compile-error.md</file>
    <file alias="reading-files">reading-files.md</file>
    <file alias="runs-once">runs-once.md</file>
    <file alias="unknown-call">unknown-call.md</file>
    <file alias="unknown-construct">unknown-construct.md</file>
    <file alias="unknown-pointer">unknown-pointer.md</file>
    <file alias="unknown-scalar">unknown-scalar.md</file>
    <file alias="unknown-scratch">unknown-scratch.md</file>
    <file alias="unknown-subscript">unknown-subscript.md</file>
    <file alias="unknown-trips">unknown-trips.md</file>
  </gresource>
  <gresource prefix="/loopwright/lessons/advice">
    <file alias="array-expansion">array-expansion.md</file>
    <file alias="counter-rng">counter-rng.md</file>
    <file alias="distribution">distribution.md</file>
    <file alias="interchange">interchange.md</file>
    <file alias="peeling">peeling.md</file>
    <file alias="scalar-expansion">scalar-expansion.md</file>
    <file alias="scan">scan.md</file>
    <file alias="use-jacobi">use-jacobi.md</file>
    <file alias="wavefront">wavefront.md</file>
    <file alias="waves">waves.md</file>
    <file alias="fission">fission.md</file>
    <file alias="strips">strips.md</file>
    <file alias="thin-warps">thin-warps.md</file>
    <file alias="block-bins">block-bins.md</file>
    <file alias="time-blocks">time-blocks.md</file>
    <file alias="turned-tiles">turned-tiles.md</file>
    <file alias="narrow-teams">narrow-teams.md</file>
    <file alias="pivots">pivots.md</file>
    <file alias="abreast">abreast.md</file>
  </gresource>
  <gresource prefix="/loopwright/lessons/decisions">
    <file alias="called-from-region">called-from-region.md</file>
    <file alias="cannot-write">cannot-write.md</file>
    <file alias="dropped">dropped.md</file>
    <file alias="holds-regions">holds-regions.md</file>
    <file alias="inside-region">inside-region.md</file>
    <file alias="never-runs">never-runs.md</file>
    <file alias="not-chosen">not-chosen.md</file>
    <file alias="not-independent">not-independent.md</file>
    <file alias="on-gpu">on-gpu.md</file>
    <file alias="startup-dominates">startup-dominates.md</file>
    <file alias="stays-with-data">stays-with-data.md</file>
    <file alias="tiled-product">tiled-product.md</file>
    <file alias="too-small">too-small.md</file>
    <file alias="transfers-dominate">transfers-dominate.md</file>
  </gresource>
  <gresource prefix="/loopwright/lessons/performance">
    <file alias="atomics">atomics.md</file>
    <file alias="coalescing">coalescing.md</file>
    <file alias="divergence">divergence.md</file>
    <file alias="launch-overhead">launch-overhead.md</file>
    <file alias="occupancy">occupancy.md</file>
    <file alias="roofline">roofline.md</file>
    <file alias="rounding">rounding.md</file>
    <file alias="shared-memory">shared-memory.md</file>
    <file alias="transfers">transfers.md</file>
  </gresource>
  <gresource prefix="/loopwright/lessons/tuning">
    <file alias="assumed-guard">assumed-guard.md</file>
    <file alias="block-size">block-size.md</file>
    <file alias="cpu-threads">cpu-threads.md</file>
    <file alias="data-region">data-region.md</file>
    <file alias="mapping">mapping.md</file>
    <file alias="typical-size">typical-size.md</file>
  </gresource>
  <gresource prefix="/loopwright/lessons/port">
    <file alias="directives">directives.md</file>
    <file alias="fall-back">fall-back.md</file>
    <file alias="private-copy">private-copy.md</file>
    <file alias="residency">residency.md</file>
    <file alias="size-test">size-test.md</file>
    <file alias="vulkan">vulkan.md</file>
  </gresource>
  <gresource prefix="/loopwright/lessons/directives">
    <file alias="bad-directive">bad-directive.md</file>
    <file alias="directive-race">directive-race.md</file>
    <file alias="missing-atomic">missing-atomic.md</file>
    <file alias="missing-data">missing-data.md</file>
    <file alias="missing-firstprivate">missing-firstprivate.md</file>
    <file alias="missing-lastprivate">missing-lastprivate.md</file>
    <file alias="missing-private">missing-private.md</file>
    <file alias="missing-reduction">missing-reduction.md</file>
    <file alias="bad-steering">bad-steering.md</file>
    <file alias="missing-wait">missing-wait.md</file>
    <file alias="not-checked">not-checked.md</file>
    <file alias="short-section">short-section.md</file>
    <file alias="stale-data">stale-data.md</file>
    <file alias="transfer-in-loop">transfer-in-loop.md</file>
    <file alias="uncoalesced">uncoalesced.md</file>
    <file alias="unproven-directive">unproven-directive.md</file>
    <file alias="wrong-direction">wrong-direction.md</file>
    <file alias="wrong-reduction">wrong-reduction.md</file>
  </gresource>
  <gresource prefix="/loopwright/lessons/diagnostics">
    <file alias="syntax-error">reading-files.md</file>
    <file alias="missing-header">reading-files.md</file>
    <file alias="nested-function">reading-files.md</file>
    <file alias="vla-in-struct">reading-files.md</file>
    <file alias="not-c">reading-files.md</file>
    <file alias="empty-file">reading-files.md</file>
    <file alias="unreadable-file">reading-files.md</file>
    <file alias="too-deep">reading-files.md</file>
    <file alias="too-large">reading-files.md</file>
    <file alias="bad-flags">reading-files.md</file>
    <file alias="parser-failed">reading-files.md</file>
    <file alias="no-build-record">reading-files.md</file>
    <file alias="several-mains">reading-files.md</file>
    <file alias="other-language">reading-files.md</file>
  </gresource>
</gresources>
