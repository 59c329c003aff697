"""The layout of `memd.db`. Its format version is the number of migrations applied.

A released migration is never edited: append a new one.
"""

MIGRATIONS = (
    """
    CREATE TABLE messages (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        session TEXT NOT NULL,
        source_id TEXT NOT NULL,
        role TEXT NOT NULL,
        name TEXT NOT NULL,
        agent TEXT NOT NULL,
        project TEXT NOT NULL,
        time REAL NOT NULL,
        stored REAL NOT NULL,
        archived INTEGER NOT NULL DEFAULT 0,
        text TEXT NOT NULL
    );
    CREATE INDEX messages_by_session ON messages (session);
    CREATE INDEX messages_by_project ON messages (project, time);

    CREATE TABLE transcripts (path BLOB PRIMARY KEY, project TEXT NOT NULL, position TEXT NOT NULL);

    CREATE TABLE notes (
        id TEXT PRIMARY KEY,
        path BLOB NOT NULL,
        digest TEXT NOT NULL,
        ours INTEGER NOT NULL,
        first_seen REAL NOT NULL,
        gone_at REAL,
        dormant TEXT NOT NULL,
        project TEXT NOT NULL
    );

    CREATE TABLE versions (id TEXT, number INTEGER, time REAL NOT NULL, text TEXT NOT NULL, PRIMARY KEY (id, number));
    CREATE TABLE contests (id TEXT, rival TEXT, PRIMARY KEY (id, rival));

    CREATE TABLE usage (
        id TEXT PRIMARY KEY,
        strength REAL NOT NULL,
        decay_rate REAL NOT NULL,
        last_used REAL NOT NULL,
        use_count INTEGER NOT NULL,
        cross_domain_uses INTEGER NOT NULL,
        confirmations INTEGER NOT NULL
    );

    CREATE TABLE links (id TEXT, other TEXT, weight REAL NOT NULL, last_used REAL NOT NULL, PRIMARY KEY (id, other));
    CREATE TABLE unhelpful (id TEXT PRIMARY KEY, subjects TEXT NOT NULL);
    CREATE TABLE days (day INTEGER PRIMARY KEY);
    CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
    CREATE TABLE choices (name TEXT PRIMARY KEY, value TEXT NOT NULL);

    CREATE TABLE sessions (
        id TEXT PRIMARY KEY,
        project TEXT NOT NULL,
        active REAL NOT NULL,
        unsaved INTEGER NOT NULL,
        state TEXT NOT NULL
    );
    CREATE TABLE prompts (number INTEGER PRIMARY KEY AUTOINCREMENT, entry TEXT NOT NULL);
    CREATE TABLE digests (session TEXT PRIMARY KEY, last_seq INTEGER NOT NULL, text TEXT NOT NULL);

    CREATE TABLE tombstones (mark TEXT PRIMARY KEY, time REAL NOT NULL);

    CREATE TABLE folders (root BLOB PRIMARY KEY, facts TEXT NOT NULL);
    """,
    """
    CREATE TABLE extracts (
        key INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        source TEXT NOT NULL,
        title TEXT NOT NULL,
        type TEXT NOT NULL,
        project TEXT NOT NULL,
        time REAL NOT NULL,
        archived INTEGER NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX extracts_by_source ON extracts (source);
    CREATE INDEX extracts_by_kind ON extracts (kind, time);
    CREATE TRIGGER facts_follow_their_message AFTER UPDATE OF project, archived ON messages BEGIN
        UPDATE extracts SET project = new.project, archived = new.archived WHERE source = new.id;
    END;

    CREATE TABLE documents (path TEXT PRIMARY KEY, seen TEXT NOT NULL);

    CREATE TABLE mentions (
        message TEXT,
        entity TEXT,
        seq INTEGER NOT NULL,
        name TEXT NOT NULL,
        type TEXT NOT NULL,
        category TEXT NOT NULL,
        PRIMARY KEY (message, entity)
    ) WITHOUT ROWID;
    CREATE INDEX mentions_by_entity ON mentions (entity, seq, type, category);

    CREATE TABLE resource_mentions (message TEXT, resource TEXT, PRIMARY KEY (message, resource)) WITHOUT ROWID;
    CREATE INDEX resource_mentions_by_resource ON resource_mentions (resource);
    CREATE TABLE resource_attempts (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        resource TEXT NOT NULL UNIQUE,
        fault TEXT NOT NULL
    );
    CREATE TABLE resource_copies (
        id TEXT PRIMARY KEY,
        resource TEXT NOT NULL,
        present TEXT NOT NULL,
        etag TEXT NOT NULL,
        checked REAL NOT NULL
    );
    CREATE INDEX resource_copies_by_resource ON resource_copies (resource);
    CREATE INDEX resource_copies_by_present ON resource_copies (present);

    CREATE TABLE snapshot (mark TEXT NOT NULL);
    CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN DELETE FROM snapshot WHERE true; END;
    CREATE TRIGGER message_changed AFTER UPDATE ON messages BEGIN DELETE FROM snapshot WHERE true; END;
    CREATE TRIGGER message_removed AFTER DELETE ON messages BEGIN DELETE FROM snapshot WHERE true; END;
    CREATE TRIGGER extract_added AFTER INSERT ON extracts BEGIN DELETE FROM snapshot WHERE true; END;
    CREATE TRIGGER extract_changed AFTER UPDATE ON extracts BEGIN DELETE FROM snapshot WHERE true; END;
    CREATE TRIGGER extract_removed AFTER DELETE ON extracts BEGIN DELETE FROM snapshot WHERE true; END;
    """,
    """
    ALTER TABLE messages ADD COLUMN part TEXT NOT NULL DEFAULT '';
    ALTER TABLE messages ADD COLUMN turn TEXT NOT NULL DEFAULT '';
    ALTER TABLE messages ADD COLUMN branch TEXT NOT NULL DEFAULT '';
    ALTER TABLE messages ADD COLUMN outcome TEXT NOT NULL DEFAULT '';
    ALTER TABLE messages ADD COLUMN detail TEXT NOT NULL DEFAULT '';
    ALTER TABLE messages ADD COLUMN rewound INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE messages ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX messages_by_turn ON messages (turn, session);
    CREATE INDEX turns_by_session ON messages (session, time) WHERE turn = id;
    CREATE INDEX edits_by_project ON messages (project, time) WHERE part = 'edit';
    CREATE INDEX archived_messages ON messages (session, time) WHERE archived;

    CREATE TABLE session_details (session TEXT PRIMARY KEY, details TEXT NOT NULL);
    """,
    """
    ALTER TABLE extracts ADD COLUMN details TEXT NOT NULL DEFAULT '';
    ALTER TABLE versions ADD COLUMN title TEXT NOT NULL DEFAULT '';
    ALTER TABLE versions ADD COLUMN tags TEXT NOT NULL DEFAULT '';
    """,
)
