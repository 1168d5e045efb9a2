-- What version 1 added to a store, with rows for p.c. Their figures are made up. Never change this file.
CREATE TABLE runs (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, started TEXT, host TEXT, program TEXT, target TEXT, source_hash TEXT, port_hash TEXT, flags TEXT, arguments TEXT, port_folder TEXT, working_folder TEXT, device TEXT, emulated INTEGER, strict INTEGER, tolerance REAL, outcome TEXT, timed_by TEXT, original_seconds REAL, port_seconds REAL, original_part_seconds REAL, port_part_seconds REAL, startup_seconds REAL, summary TEXT);
CREATE INDEX runs_by_source ON runs (source_hash);
CREATE TABLE regions (run INTEGER NOT NULL REFERENCES runs, loop TEXT, site TEXT, device_runs INTEGER, launches INTEGER, fallbacks INTEGER, fallback_reason TEXT, bytes_up INTEGER, bytes_down INTEGER, kernel_seconds REAL, copy_seconds REAL);
CREATE INDEX regions_by_run ON regions (run);
CREATE TABLE cupti_totals (run INTEGER NOT NULL REFERENCES runs, site TEXT, kind TEXT, name TEXT, count INTEGER, seconds REAL, bytes INTEGER);
CREATE TABLE cupti_records (run INTEGER NOT NULL REFERENCES runs, site TEXT, kind TEXT, name TEXT, start_seconds REAL, seconds REAL, bytes INTEGER, grid TEXT, block TEXT, registers INTEGER);
CREATE TABLE invocations (subject TEXT PRIMARY KEY, arguments TEXT, input_hash TEXT);
INSERT INTO runs VALUES (1, 'made-up', '2020-01-01T00:00:00Z', 'nowhere', 'p.c', 'cuda', '63932dc9b8c216842097fe7684bba378344ef72d83afc0ed960c04f2ce1dd3c8', 'none', 'cc -O3', '', 'port', '.', 'made-up GPU', 0, 0, 1e-9, 'same', 'cupti', 2, 1, 2, 1, 0.5, 'A made-up summary.');
INSERT INTO regions VALUES (1, 'p.c:4:5', 'p.c:4', 1, 1, 0, '', 0, 8, 0.25, 0.125);
INSERT INTO cupti_totals VALUES (1, 'p.c:4', 'kernel', 'main_4', 1, 0.25, 0);
INSERT INTO cupti_records VALUES (1, 'p.c:4', 'kernel', 'main_4', 0.5, 0.25, 0, '1x1x1', '256x1x1', 16);
INSERT INTO invocations VALUES ('port', '', '');
