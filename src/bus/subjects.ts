export const LOG_STREAM = 'LOG';
export const BLOB_STREAM = 'BLOBS';

/** The queue group in which one hub of many answers. */
export const HUBS = 'hubs';

export const logSubject = (key: string): string => `log.${key}`;
export const blobSubject = (owner: string, hash: string): string => `blob.${owner}.${hash}`;
export const actorSubject = (address: string): string => `actor.${address}`;

// A node may publish below `up.<line>` and subscribe below `down.<line>`, and nothing else.
export const up = (line: string, rest: string): string => `up.${line}.${rest}`;
export const down = (line: string, rest: string): string => `down.${line}.${rest}`;

export const HEIRLOOM_STREAM = 'HEIRLOOM';
export const HEIRLOOM_SUBJECT = 'heirloom';
