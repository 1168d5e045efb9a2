/* The id of every decision and of every piece of advice. Each has a lesson. */
#ifndef LW_ADVISORS_IDS_H
#define LW_ADVISORS_IDS_H

#define LW_DECISION_ON_GPU "on-gpu"
#define LW_DECISION_STAYS_WITH_DATA "stays-with-data"
#define LW_DECISION_INSIDE_REGION "inside-region"
#define LW_DECISION_CALLED_FROM_REGION "called-from-region"
#define LW_DECISION_HOLDS_REGIONS "holds-regions"
#define LW_DECISION_NOT_INDEPENDENT "not-independent"
#define LW_DECISION_TOO_SMALL "too-small"
#define LW_DECISION_TRANSFERS_DOMINATE "transfers-dominate"
#define LW_DECISION_STARTUP_DOMINATES "startup-dominates"
#define LW_DECISION_CANNOT_WRITE "cannot-write"
#define LW_DECISION_NOT_CHOSEN "not-chosen"
#define LW_DECISION_DROPPED "dropped"
#define LW_DECISION_NEVER_RUNS "never-runs"

#define LW_SETTING_MAPPING "mapping"
#define LW_SETTING_BLOCK "block-size"
#define LW_SETTING_DATA "data-region"
#define LW_SETTING_ASSUMED_GUARD "assumed-guard"
#define LW_SETTING_TYPICAL_SIZE "typical-size"

/* The causes of generated lines, where no other id says it. */
#define LW_CAUSE_SIZE_TEST "size-test"
#define LW_CAUSE_FALL_BACK "fall-back"
#define LW_CAUSE_RESIDENCY "residency"
#define LW_CAUSE_PRIVATE_COPY "private-copy"
#define LW_CAUSE_LAUNCH "launch-overhead"
#define LW_CAUSE_HALOS "halos"
#define LW_CAUSE_TRANSFER "transfers"
#define LW_CAUSE_ATOMIC "atomics"
#define LW_CAUSE_ROUNDING "rounding"
#define LW_CAUSE_VULKAN "vulkan"

#define LW_PLACE_CPU_THREADS "cpu-threads"

#define LW_ADVICE_INTERCHANGE "interchange"
#define LW_ADVICE_DISTRIBUTION "distribution"
#define LW_ADVICE_SCALAR_EXPANSION "scalar-expansion"
#define LW_ADVICE_ARRAY_EXPANSION "array-expansion"
#define LW_ADVICE_FUSION "fusion"
#define LW_ADVICE_PEELING "peeling"
#define LW_ADVICE_COPY_MEMBERS "copy-members"
#define LW_ADVICE_SCAN "scan"
#define LW_ADVICE_WAVEFRONT "wavefront"
#define LW_ADVICE_USE_JACOBI "use-jacobi"
#define LW_ADVICE_COUNTER_RNG "counter-rng"

/* What a port does by itself. Each is also the name of its switch. */
#define LW_OPTIMISATION_WAVES "waves"
#define LW_OPTIMISATION_PIVOTS "pivots"
#define LW_OPTIMISATION_ABREAST "abreast"
#define LW_OPTIMISATION_PRODUCT "tiled-product"
#define LW_OPTIMISATION_FISSION "fission"
#define LW_OPTIMISATION_STRIPS "strips"
#define LW_OPTIMISATION_THIN_WARPS "thin-warps"
#define LW_OPTIMISATION_NEIGHBOURS "neighbours"
#define LW_OPTIMISATION_GATHER "gather-pairs"
#define LW_OPTIMISATION_PAIR_TILES "pair-tiles"
#define LW_OPTIMISATION_INVERSE_ROOT "inverse-root"
#define LW_OPTIMISATION_COLOURING "colouring"
#define LW_OPTIMISATION_BINS "block-bins"
#define LW_OPTIMISATION_TIME_BLOCKS "time-blocks"
#define LW_OPTIMISATION_NARROW "narrow-teams"
#define LW_OPTIMISATION_TURNING "turned-tiles"

#endif
