const KIB = 1024;

export const LIMITS = {
  /** Tasks that wait, plan or work at once in a channel. */
  places: 10,
  messageBytes: 64 * KIB,
  attachments: 10,
  attachmentBytes: 25 * KIB * KIB,
  /** The conversation that goes along with a task. */
  contextMessages: 30,
  contextBytes: 32 * KIB,
  replies: 200,
  followUps: 5,
  /** Those that are refused are listed too, up to this many in all. */
  namedFollowUps: 30,
  schedules: 20,
  /** Of one account or one agent, at one hub. */
  requestsPerSecond: 300,
  requestsAtOnce: 2000,
  shares: 10,
  deploys: 10,
  /** A watcher's rounds of fixing. */
  roundsOnOneCause: 3,
  rounds: 10,
  milestones: 200,
  milestoneCharacters: 300,
  changedFiles: 200,
  attempts: 3,
  grants: 10,
  projects: 100,
  roster: 200,
  foldersPerProject: 20,
  /** Longer text is kept in a blob, so that records stay small. */
  inlineCharacters: 512,
  chunkBytes: 512 * KIB,
  blobBytes: 100 * KIB * KIB,
} as const;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const HEARTBEAT_INTERVAL = 5 * SECOND;
export const LEASE_TERM = { least: 15 * SECOND, usual: 20 * SECOND, most: HOUR } as const;

/** A scheduled run that would start later than this is skipped. */
export const LATEST_RUN = HOUR;

/** Steps are kept for the inspector while they are within both. */
export const HISTORY = { time: 14 * DAY, records: 200_000 } as const;
/** Every era is a multiple of this. */
export const ERA_UNIT = 100_000;

/** How long one of several equal agents has an offer to itself. */
export const HEAD_START = 150;
