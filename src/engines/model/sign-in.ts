import { existsSync, readFileSync } from 'node:fs';
import type { z } from 'zod';
import type { Mount } from '../../system/confined.ts';
import { EngineError } from '../failure.ts';

/** What a session holds in place of a key or token. */
export const PLACEHOLDER = 'added-by-the-muster-node';
/** What a probe gets in place of the model's address. */
export const NOWHERE = 'http://127.0.0.1:1';

/** Where the node sends a session's requests for the model. */
export interface Upstream {
  baseUrl: URL;
  /** For a provider that has an address for each API. */
  elsewhere?: { anthropic: URL; google: URL; openai?: URL };
  /** Matched against the raw target, so that no `..`, escape or other host can be part of it. */
  paths: RegExp;
  /** What the node adds to each request. */
  headers?: Record<string, string>;
  /** An API key, which goes into the header that the path's API takes. */
  key?: string;
}

/** How an engine reaches its model right now. */
export interface SignIn {
  /** Missing if the engine needs the sign-in itself. */
  upstream?: Upstream;
  /** Then this names it, and the session gets it in `sessionEnv` and `mounts`. */
  exposes?: string;
  /** Placeholders, and the owner's choice of models. */
  sessionEnv: Record<string, string>;
  mounts?: readonly Mount[];
  /** For an engine with several: the one that a session stays with. */
  provider?: string;
  /** Set for a subscription's access token, in milliseconds since 1970. */
  expiresAt?: number;
  canRefresh?: boolean;
}

export type Variables = Partial<Record<string, string>>;

export const signedOut = (message: string) => new EngineError('signed-out', message);
export const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

export function addressIn(setting: string, text: string): URL {
  const url = URL.parse(text.trim());
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw signedOut(`${setting} must be an http:// or https:// address. Mend or unset it.`);
}

/** Those that are not blank. Of two with one name, the later wins. */
export function variables(...sources: (NodeJS.ProcessEnv | undefined)[]): Variables {
  const merged: NodeJS.ProcessEnv = Object.assign({}, ...sources) as NodeJS.ProcessEnv;
  return Object.fromEntries(
    Object.entries(merged).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])),
  );
}

export const named = (env: Variables, names: RegExp) =>
  Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name))) as Record<string, string>;

/** Empty where there is no such file. */
export const readText = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8') : '');

const STRING_OR_COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[^]*?\*\//g;
const STRING_OR_LAST_COMMA = /("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g;

function parseWithComments(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(text.replace(STRING_OR_COMMENT, '$1').replace(STRING_OR_LAST_COMMA, '$1'));
  }
}

/** One of an engine's own JSON files, which may have comments. A missing one is empty. */
export function readConfig<Shape>(file: string, schema: z.ZodType<Shape>): Shape {
  try {
    return schema.parse(parseWithComments(readText(file).trim() || '{}'));
  } catch {
    // No cause is attached: a parser's message quotes the file, which holds secrets.
    throw new Error(`${file} cannot be read as its engine's JSON. Mend or remove it.`);
  }
}

/** The secrets that these readers find. One that fails gives none. */
export const secretsFrom = (...readers: (() => readonly (string | null | undefined)[])[]): string[] =>
  readers.flatMap((read) => {
    try {
      return read().filter((secret): secret is string => Boolean(secret));
    } catch {
      return [];
    }
  });
