import type { EngineFailure } from '../protocol/session.ts';
import type { Detection } from './engine.ts';

/** A failure whose kind is known. Any other error counts as a crash. */
export class EngineError extends Error {
  readonly failure: EngineFailure;

  constructor(kind: EngineFailure['kind'], message: string, resetsAt?: number) {
    super(message);
    this.failure = resetsAt === undefined ? { kind, message } : { kind, message, resetsAt };
  }
}

export class NotInstalled extends Error {}

export function failureOf(error: unknown): EngineFailure {
  if (error instanceof EngineError) return error.failure;
  return { kind: 'crashed', message: error instanceof Error ? error.message : String(error) };
}

export function detectionOf(error: unknown): Detection {
  const { kind, message: detail } = failureOf(error);
  if (error instanceof NotInstalled) return { state: 'not-installed', detail };
  return { state: kind === 'signed-out' ? 'not-signed-in' : 'no-answer', detail };
}
