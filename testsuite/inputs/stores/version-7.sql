-- What version 7 added to a store. Never change this file.
CREATE TABLE tunings (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, started TEXT, host TEXT, program TEXT, source_hash TEXT, port_hash TEXT, arguments TEXT, anchor TEXT, device TEXT, emulated INTEGER, outcome TEXT, summary TEXT, ending TEXT, seconds REAL, budget_seconds REAL, kept INTEGER NOT NULL DEFAULT 0);
CREATE TABLE trials (tuning INTEGER NOT NULL REFERENCES tunings, site TEXT, settings TEXT, meaning TEXT, outcome TEXT, reason TEXT, measure TEXT, seconds REAL, rival_seconds REAL, runs INTEGER);
CREATE TABLE winners (tuning INTEGER NOT NULL REFERENCES tunings, site TEXT, settings TEXT, file TEXT, function TEXT, line INTEGER, marks TEXT);
INSERT INTO tunings VALUES (1, 'made-up', '2026-01-01T00:00:00Z', 'host', 'q', '', '', '', '', 'none', 1, 'verified', 'A made-up tuning.', 'done', 2, 60, 0);
INSERT INTO trials VALUES (1, 'q.c:4', 'block=64', 'blocks of 64', 'slower', '', 'kernels', 0.5, 0.25, 3);
