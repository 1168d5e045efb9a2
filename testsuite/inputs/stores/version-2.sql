-- What version 2 added to a store, with rows for p.c. Their figures are made up. Never change this file.
CREATE TABLE profiles (number INTEGER PRIMARY KEY, started TEXT, source_hash TEXT, arguments TEXT, seconds REAL);
CREATE TABLE profiled_loops (profile INTEGER NOT NULL REFERENCES profiles, loop TEXT, runs INTEGER, iterations INTEGER, seconds REAL);
CREATE INDEX profiled_loops_by_profile ON profiled_loops (profile);
CREATE TABLE devices (number INTEGER PRIMARY KEY, name TEXT, measured TEXT);
CREATE TABLE device_figures (device INTEGER NOT NULL REFERENCES devices, name TEXT, value REAL);
INSERT INTO profiles VALUES (1, '2020-01-01T00:00:00Z', '63932dc9b8c216842097fe7684bba378344ef72d83afc0ed960c04f2ce1dd3c8', '', 7);
INSERT INTO profiled_loops VALUES (1, 'p.c:4:5', 1, 4000000, 6);
INSERT INTO devices VALUES (1, 'made-up GPU', '2020-01-01T00:00:00Z');
INSERT INTO device_figures VALUES (1, 'startup_seconds', 0.5);
