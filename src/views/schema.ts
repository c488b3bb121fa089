/** Raise this with any change to the tables or the projectors. Views of another version are rebuilt. */
export const VIEWS_VERSION = 7;

export const SCHEMA = `
  CREATE TABLE meta (source TEXT NOT NULL, cursor INTEGER NOT NULL);

  -- The newest snapshot of each actor. Its record is "lasting" if a message or the audit trail comes from it.
  CREATE TABLE actors (address TEXT PRIMARY KEY, position INTEGER NOT NULL, at INTEGER NOT NULL, snapshot TEXT NOT NULL, lasting INTEGER NOT NULL);

  -- The other steps, which a trim can delete once it reaches the step that followed each.
  CREATE TABLE superseded (successor INTEGER PRIMARY KEY, position INTEGER NOT NULL, at INTEGER NOT NULL);
  CREATE TABLE audit (position INTEGER PRIMARY KEY, at INTEGER NOT NULL, by TEXT, channel TEXT, act TEXT NOT NULL, detail TEXT NOT NULL);
  CREATE INDEX audit_by_channel ON audit (channel, position);

  -- What the inspector shows of each step. A task's history also holds the steps of its shares.
  CREATE TABLE steps (
    history TEXT NOT NULL, position INTEGER NOT NULL, actor TEXT, step TEXT NOT NULL, PRIMARY KEY (history, position)
  ) WITHOUT ROWID;

  -- "place" orders a channel, and "revision" is the position of the last change. "part" is the actor that
  -- a card shows, or that a message starts or steers.
  CREATE TABLE messages (
    place INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, channel TEXT NOT NULL, revision INTEGER NOT NULL,
    at INTEGER NOT NULL, kind TEXT NOT NULL, author TEXT NOT NULL, text TEXT NOT NULL,
    replyTo TEXT, part TEXT, steering TEXT,
    mentions TEXT, attachments TEXT, edited INTEGER
  );
  CREATE INDEX messages_by_channel ON messages (channel, place);
  CREATE INDEX messages_by_revision ON messages (revision);
  CREATE INDEX replies_by_part ON messages (part, place) WHERE steering IS NOT NULL;

  CREATE TABLE mentions (
    handle TEXT NOT NULL, channel TEXT NOT NULL, place INTEGER NOT NULL, PRIMARY KEY (handle, channel, place)
  ) WITHOUT ROWID;
  -- "message" is the first that it was posted with. "expires" is null for one that is kept for good.
  CREATE TABLE attachments (id TEXT PRIMARY KEY, record TEXT NOT NULL, message TEXT, expires INTEGER);
  CREATE INDEX attachments_by_expiry ON attachments (expires) WHERE expires IS NOT NULL;

  -- "earlier" is the finished task that this one goes on from.
  CREATE TABLE tasks (place INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, channel TEXT NOT NULL, earlier TEXT);
  CREATE INDEX tasks_by_earlier ON tasks (earlier, place) WHERE earlier IS NOT NULL;
  CREATE INDEX tasks_by_channel ON tasks (channel, place);

  -- "revision" is the position at which people last had a reason to read the channel again.
  CREATE TABLE channels (name TEXT PRIMARY KEY, revision INTEGER NOT NULL, digest TEXT NOT NULL) WITHOUT ROWID;
  CREATE INDEX channels_by_revision ON channels (revision);

  CREATE TABLE agents (
    id TEXT PRIMARY KEY, account TEXT NOT NULL, name TEXT NOT NULL, boot TEXT, device TEXT NOT NULL,
    duplicated INTEGER NOT NULL
  ) WITHOUT ROWID;
  CREATE INDEX agents_by_name ON agents (account, name);
  CREATE TABLE assignments (actor TEXT PRIMARY KEY, list TEXT NOT NULL);

  CREATE TABLE spending (
    channel TEXT NOT NULL, day TEXT NOT NULL, project TEXT NOT NULL, agent TEXT NOT NULL, agentName TEXT NOT NULL,
    inputTokens INTEGER NOT NULL, outputTokens INTEGER NOT NULL, costUsd REAL NOT NULL, budgetUsd REAL NOT NULL,
    PRIMARY KEY (channel, day, project, agent)
  ) WITHOUT ROWID;

  -- Notices to post to their channel's URL. "position" is that of the last record of an attempt, and "due" is null
  -- once there will be no other.
  CREATE TABLE notifications (
    id TEXT PRIMARY KEY, channel TEXT NOT NULL, position INTEGER NOT NULL, attempts INTEGER NOT NULL, due INTEGER, problem TEXT
  ) WITHOUT ROWID;
  CREATE INDEX notifications_by_due ON notifications (due) WHERE due IS NOT NULL;
  CREATE INDEX notifications_by_channel ON notifications (channel, position);

  CREATE TABLE slack (
    kind TEXT NOT NULL, name TEXT NOT NULL, slackId TEXT NOT NULL, by TEXT NOT NULL, confirmed INTEGER NOT NULL,
    at INTEGER NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (kind, name)
  ) WITHOUT ROWID;
  CREATE UNIQUE INDEX slack_confirmed ON slack (slackId) WHERE confirmed;

  CREATE TABLE unsent (position INTEGER PRIMARY KEY, at INTEGER NOT NULL, letters TEXT NOT NULL);
  CREATE TABLE timers (
    actor TEXT NOT NULL, type TEXT NOT NULL, due INTEGER NOT NULL, PRIMARY KEY (actor, type)
  ) WITHOUT ROWID;
  CREATE INDEX timers_by_due ON timers (due);
  CREATE TABLE parked (position INTEGER PRIMARY KEY, at INTEGER, actor TEXT, event TEXT, error TEXT);

  CREATE TABLE accounts (handle TEXT PRIMARY KEY, kind TEXT NOT NULL, owner TEXT, ownsHub INTEGER NOT NULL, revoked INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE devices (
    id TEXT PRIMARY KEY, hash TEXT NOT NULL, account TEXT NOT NULL, name TEXT NOT NULL, at INTEGER NOT NULL, revoked INTEGER NOT NULL,
    scope TEXT, expiresAt INTEGER
  ) WITHOUT ROWID;
  CREATE TABLE members (
    handle TEXT NOT NULL, channel TEXT NOT NULL, role TEXT NOT NULL, readUpTo INTEGER NOT NULL,
    PRIMARY KEY (handle, channel)
  ) WITHOUT ROWID;
  CREATE INDEX members_by_channel ON members (channel);
`;
