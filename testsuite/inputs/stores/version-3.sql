-- What version 3 added to a store, with rows for p.c. Their figures are made up. Never change this file.
CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE programs (number INTEGER PRIMARY KEY, anchor TEXT NOT NULL UNIQUE);
INSERT INTO "programs" VALUES(1,'p.c');
CREATE TABLE steps (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, program INTEGER NOT NULL REFERENCES programs, title TEXT, is_undone INTEGER NOT NULL DEFAULT 0);
INSERT INTO "steps" VALUES(1,'73e56a5f-8220-4719-a08e-e08bd0c3079d',1,'reject',0);
CREATE TABLE decisions (step TEXT NOT NULL REFERENCES steps (id), subject TEXT, file TEXT, function TEXT, line INTEGER, marks TEXT, name TEXT, value TEXT, seal TEXT);
INSERT INTO "decisions" VALUES('73e56a5f-8220-4719-a08e-e08bd0c3079d','121febb8-9e4f-485e-8588-566f5b879299','','main',4,'c81a25055d117981 46c1ec6139281806 1 0 c81a25055d117981 e3b0c44298fc1c14 9e4d3eb0a0ebf94d e3b0c44298fc1c14 -','port','rejected','');
CREATE INDEX decisions_by_step ON decisions (step);
CREATE TABLE changes (number INTEGER PRIMARY KEY, title TEXT, is_complete INTEGER, folder TEXT);
CREATE TABLE changed_files (change INTEGER NOT NULL REFERENCES changes, path TEXT, before BLOB, mode INTEGER, after_hash TEXT, is_users INTEGER);
INSERT INTO preferences VALUES ('tier', 'expert');
