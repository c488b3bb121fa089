// What the log holds. Each record is one JSON message, under a key that is the end of its subject.

import type { StateValue } from 'xstate';
import type { Attachment } from './attachment.ts';
import type { Snapshot } from './chart.ts';
import type { Blob } from './prose.ts';
import type { Account, MemberRole } from './resources.ts';
import { Scope } from './scopes.ts';

export interface Send {
  to: string;
  event: { type: string };
}

/** `from` is an actor's address, `node.<agent>`, `account.<handle>`, `clock` or `hub`. */
export interface Letter extends Send {
  from: string;
}

export type Outcome =
  /** A repeat changed nothing. The position is that of the actor's newest record. */
  | { type: 'accepted' | 'repeat'; position: number }
  | { type: 'refused'; position: number; reason: string }
  /** It may or may not have been handled. Send it again. */
  | { type: 'unavailable'; reason: string };

export interface Timer {
  /** XState's own name for the event of an `after`. */
  type: string;
  due: number;
}

/** Under `actor.<kind>.<id>`. The newest is the actor's whole state. */
export interface StepRecord extends Snapshot {
  type: 'step';
  actor: string;
  version: number;
  /** The hub that wrote it. */
  by: string;
  at: number;
  from: string;
  event: { type: string };
  /** The states that the step passed through on its way, for the inspector. */
  via?: StateValue[];
  timers: Timer[];
  sends: Send[];
}

/** Under `chat.<channel>`. */
export interface ChatRecord {
  type: 'chat';
  id: string;
  channel: string;
  at: number;
  author: string;
  text: string;
  replyTo: string | null;
  attachments?: Attachment[];
  /** The people whom it mentions. */
  mentions?: string[];
  sends: Send[];
}

/** Under `chat.<channel>`: a message's new text. It starts and steers nothing. */
export interface EditRecord {
  type: 'edit';
  id: string;
  at: number;
  text: string;
}

/** Under `attachment.<id>`: once before its bytes are stored, once after, and once more if they are deleted. */
export interface AttachmentRecord extends Attachment {
  type: 'attachment';
  channel: string;
  author: string;
  at: number;
  blob: Blob | 'arriving' | 'deleted';
}

/** Under `opened.<attachment>.<handle>`: that person has had a view-once attachment. */
export interface OpenedRecord {
  type: 'opened';
  attachment: string;
  handle: string;
}

/** Under `read.<channel>.<handle>`. `upTo` is a message's `order`. */
export interface ReadRecord {
  type: 'read';
  channel: string;
  handle: string;
  upTo: number;
}

/** Under `relay`: all that the records at these positions send has arrived. */
interface ReceiptRecord {
  type: 'receipt';
  delivered: number[];
}

/** Under `trim`: history up to this position has been deleted, but for what the views are built from. */
interface TrimRecord {
  type: 'trim';
  upTo: number;
}

/** Under `notification.<notice>`: stored before an attempt to post a notice to its channel's URL, and after it. */
export interface NotificationRecord {
  type: 'notification';
  id: string;
  attempts: number;
  /** When to try again. Null once it has arrived, or is given up. */
  due: number | null;
  problem: string | null;
}

/** Who did it and when, for the audit trail. `by` is null for the hub itself. */
export interface Deed {
  by: string | null;
  at: number;
}

/** Under `parked`: a letter whose step threw. */
interface ParkedRecord {
  type: 'parked';
  at: number;
  letter: Letter;
  error: string;
}

/** Under `account.<handle>`. */
export interface AccountRecord extends Account, Deed {
  type: 'account';
  revoked?: true;
}

/** Under `link.<hash>`. */
export interface LinkRecord extends Deed {
  type: 'link';
  /** The hash of the device that asked for it, with which it is revoked. */
  issuer?: string;
  account: string;
  channels: string[];
  expiresAt: number;
  used: boolean;
}

/** Under `device.<hash>`. */
export interface DeviceRecord {
  type: 'device';
  hash: string;
  account: string;
  name: string;
  at: number;
  /** Set for a personal token. */
  scope?: Scope;
  expiresAt?: number;
  revoked?: Deed;
}

/** Under `member.<channel>.<handle>`. */
export interface MemberRecord extends Deed {
  type: 'member';
  channel: string;
  handle: string;
  /** Null once they have left. */
  role: MemberRole | null;
}

/** Under `name.<account>.<short name>`, which keeps short names apart. */
export interface NameRecord {
  type: 'name';
  agent: string;
}

/** Under `slack.<kind>.<name>`: a channel's Slack channel, or a person's Slack user. */
export interface SlackRecord extends Deed {
  type: 'slack';
  kind: 'link' | 'person';
  /** The channel's, or the person's handle. */
  name: string;
  /** Null once it is taken away. */
  slackId: string | null;
  confirmed: boolean;
}

export type LogRecord =
  | StepRecord
  | ChatRecord
  | EditRecord
  | AttachmentRecord
  | OpenedRecord
  | ReadRecord
  | ReceiptRecord
  | TrimRecord
  | NotificationRecord
  | ParkedRecord
  | AccountRecord
  | LinkRecord
  | DeviceRecord
  | MemberRecord
  | SlackRecord
  | NameRecord;

export interface Entry<Record = LogRecord> {
  position: number;
  record: Record;
}

/** The one source of truth. A call that rejects may still have had its effect. */
export interface Log {
  /** 0, until a restore starts a new era. Positions and epochs then count from here, above all that ever were. */
  era: number;
  /** The newest record under a key, read from the leader. */
  last<Record extends LogRecord>(key: string): Promise<Entry<Record> | null>;
  /** With `after`, only if that is the position of the key's newest record (0 for none). */
  append(key: string, record: LogRecord, after?: number): Promise<number | 'conflict'>;
  /** Deletes the record at a position, if it is still there. */
  remove(position: number): Promise<void>;
  /** Deletes a key's records up to a position. */
  purge(key: string, upTo: number): Promise<void>;
}

/** Whose letters a record's sends are. */
export const senderOf = (record: StepRecord | ChatRecord): string =>
  record.type === 'step' ? record.actor : `account.${record.author}`;
