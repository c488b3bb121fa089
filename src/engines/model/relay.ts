import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';
import type { EngineFailure, Usage } from '../../protocol/session.ts';
import { failureOf } from '../failure.ts';
import type { Account } from './account.ts';
import { type Call, readAnswer } from './answer.ts';
import { withoutPictures } from './pictures.ts';
import { type Refusal, refusalOf } from './refusal.ts';
import type { Upstream } from './sign-in.ts';
import { ask, headersOf, readError } from './upstream.ts';

/** Of one session's requests together, which are held so that they can be sent again. */
const MAX_HELD_MIB = 128;
/** How APIs and local servers answer a picture that they cannot take. */
const PICTURE_STATUSES = new Set([400, 404, 413, 415, 422, 500]);
/** An engine does well without an answer to these. */
const ASIDE = /count_?tokens|retrieveUserQuota|listExperiments|fetchAdminControls/i;

interface LineEvents {
  /** The model has begun to answer. */
  answered: [];
  /** It has answered only without the request's pictures. */
  blind: [];
  refused: [Refusal];
  unreachable: [string];
  usage: [Usage];
  call: [Call];
}

/** One session's way to the model, and what the node sees on it. */
export class Line extends EventEmitter<LineEvents> {
  /** Below the session's `/model`. */
  readonly path = `/${randomUUID()}`;
  /** The API's answer to the latest request, if that was an error. */
  refusal?: Refusal;
  /** Why the latest answer was not a whole one. */
  shortfall?: EngineFailure;
  /** Digests of those that the API did not take. */
  readonly badPictures = new Set<string>();
  heldBytes = 0;
  provider?: string;
}

/** Passes sessions' requests for inference on to the API with the sign-in, and no others. */
export function createRelay(account: Account) {
  const lines = new Map<string, Line>();

  async function relay(line: Line, request: IncomingMessage, response: ServerResponse) {
    // A session that was stopped must not go on spending.
    const gone = new AbortController();
    response.once('close', () => response.writableFinished || gone.abort());
    const { upstream } = await account.current(line.provider);
    if (!upstream?.paths.test(request.url ?? '')) return refuseOthers(response);
    const body = await hold(line, request, response);
    if (!body) return refuse(response, 413, `The node holds at most ${MAX_HELD_MIB} MiB of requests.`);

    const { answer, error } = await exchange(line, upstream, body, (each) =>
      ask(upstream, request, each, gone.signal),
    );
    const status = answer.statusCode ?? 502;
    const refusal = error === undefined ? undefined : refusalOf(status, answer.headers, error);
    if (!ASIDE.test(request.url ?? '')) {
      const isSignedOut = refusal?.kind === 'signed-out';
      if (isSignedOut || !refusal) account.noteAnswer(upstream, isSignedOut);
      note(line, isSignedOut ? account.refused().failure : refusal);
    }
    response.writeHead(status, headersOf(answer));
    if (refusal) return void response.end(error);
    response.flushHeaders();
    watch(line, answer);
    // An error destroys both ends, and the CLI retries a stream that was cut.
    pipeline(answer, response, () => {});
  }

  const serve: RequestListener = (request, response) => {
    const [, path = '', rest] = /^(\/[^/]*)(\/.*)$/.exec(request.url ?? '') ?? [];
    const line = lines.get(path);
    if (!line || request.method !== 'POST') return refuseOthers(response);
    relay(line, Object.assign(request, { url: rest }), response).catch((error: unknown) => {
      const failure = failureOf(error);
      if (response.headersSent || response.destroyed) return void response.destroy();
      const isSignedOut = failure.kind === 'signed-out';
      if (!isSignedOut) {
        // A name with several addresses, as `localhost` often is, fails with a code and no message.
        const cause = failure.message || (error as NodeJS.ErrnoException).code;
        failure.message = `The node could not reach the model: ${cause}`;
        line.emit('unreachable', failure.message);
      }
      note(line, failure);
      refuse(response, isSignedOut ? 401 : 502, failure.message);
    });
  };

  return {
    serve,
    open(): Line {
      const line = new Line();
      lines.set(line.path, line);
      return line;
    },
    close: (line: Line) => void lines.delete(line.path),
  };
}

function note(line: Line, refusal: Refusal | undefined): void {
  line.refusal = refusal;
  if (refusal) line.emit('refused', refusal);
}

async function hold(line: Line, request: IncomingMessage, response: ServerResponse) {
  const chunks: Buffer[] = [];
  let held = 0;
  response.once('close', () => (line.heldBytes -= held));
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if (response.destroyed || line.heldBytes + chunk.length > MAX_HELD_MIB * 1024 * 1024) return undefined;
    held += chunk.length;
    line.heldBytes += chunk.length;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A request with pictures that fails gets a second try without them. If that works, they were the cause. */
async function exchange(
  line: Line,
  upstream: Upstream,
  body: Buffer,
  send: (body: Buffer) => Promise<IncomingMessage>,
) {
  const { badPictures } = line;
  async function attempt(each: Buffer) {
    const answer = await send(each);
    return { answer, error: Number(answer.statusCode) < 300 ? undefined : await readError(answer, upstream) };
  }
  const cleaned = (badPictures.size > 0 && withoutPictures(body, (one) => badPictures.has(one))) || body;
  const first = await attempt(cleaned);
  if (!PICTURE_STATUSES.has(Number(first.answer.statusCode))) return first;
  const suspects: string[] = [];
  const bare = withoutPictures(cleaned, (one) => suspects.push(one) > 0);
  if (!bare) return first;
  const second = await attempt(bare);
  if (second.error !== undefined) return second;
  line.emit('blind');
  // A server's error may just have passed, so those pictures get their chance again.
  if (first.answer.statusCode !== 500) for (const one of suspects) badPictures.add(one);
  return second;
}

function watch(line: Line, answer: IncomingMessage): void {
  const isStream = !answer.headers['content-type']?.includes('json');
  if (isStream) {
    line.shortfall = undefined;
    line.emit('answered');
  }
  const reader = readAnswer(isStream, {
    onUsage: (usage) => line.emit('usage', usage),
    onCall: (call) => line.emit('call', call),
    onEnd: (failure) => (line.shortfall = failure),
  });
  answer.on('data', reader.feed).on('end', reader.end);
}

const refuseOthers = (response: ServerResponse) =>
  refuse(response, 404, 'Muster passes on only requests for inference.');

const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  404: 'not_found_error',
  413: 'request_too_large',
};

/** In a shape that the clients of all APIs read. */
function refuse(response: ServerResponse, code: number, message: string): void {
  response.writeHead(code, { 'content-type': 'application/json' });
  response.end(
    JSON.stringify({ type: 'error', error: { type: ERROR_TYPES[code] ?? 'api_error', code, message } }),
  );
}
