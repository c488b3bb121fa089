export const LOG_STREAM = 'LOG';
export const BLOB_STREAM = 'BLOBS';

/** The queue group in which one hub of many answers. */
export const HUBS = 'hubs';

export const logSubject = (key: string): string => `log.${key}`;
export const blobSubject = (owner: string, hash: string): string => `blob.${owner}.${hash}`;
export const actorSubject = (address: string): string => `actor.${address}`;

// An agent may publish below `up.<id>` and subscribe below `down.<id>`, and nothing else.
export const up = (agent: string, rest: string): string => `up.${agent}.${rest}`;
export const down = (agent: string, rest: string): string => `down.${agent}.${rest}`;
