import { LIMITS } from '../protocol/limits.ts';
import type { Blob, Prose } from '../protocol/prose.ts';

/** Where chunks are kept: the stream itself for a hub, and a hub for a node. */
export interface Chunks {
  /** Gives the chunk's hash. Safe to repeat. */
  put(owner: string, chunk: Buffer): Promise<string>;
  get(owner: string, hash: string): Promise<Buffer>;
}

export class MissingChunk extends Error {
  override name = 'MissingChunk';
  override message = 'The hub no longer has it.';
}

/** For a `catch` that can do without what the hub has lost. */
export function unlessMissing(error: unknown): null {
  if (error instanceof MissingChunk) return null;
  throw error;
}

export async function stowBytes(chunks: Chunks, owner: string, bytes: Buffer): Promise<Blob> {
  const hashes: string[] = [];
  for (let start = 0; start < bytes.length; start += LIMITS.chunkBytes) {
    hashes.push(await chunks.put(owner, bytes.subarray(start, start + LIMITS.chunkBytes)));
  }
  return { owner, chunks: hashes };
}

export async function fetchBytes(chunks: Pick<Chunks, 'get'>, blob: Blob): Promise<Buffer> {
  const pieces: Buffer[] = [];
  for (const hash of blob.chunks) pieces.push(await chunks.get(blob.owner, hash));
  return Buffer.concat(pieces);
}

export const stowProse = async (chunks: Chunks, owner: string, text: string): Promise<Prose> =>
  text.length <= LIMITS.inlineCharacters ? text : stowBytes(chunks, owner, Buffer.from(text));

export const fetchProse = async (chunks: Pick<Chunks, 'get'>, prose: Prose): Promise<string> =>
  typeof prose === 'string' ? prose : (await fetchBytes(chunks, prose)).toString();
