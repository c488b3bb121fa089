import { type Line, print, printJson, tell } from '../terminal.ts';

/**
 * Runs a foreground command. What it starts is ended in reverse order, on a signal, a failure or its own end.
 * `interrupted` settles at the first signal. Further ones are ignored, since npm repeats a terminal's Ctrl-C.
 */
export async function inForeground(run: (lifetime: Lifetime) => Promise<void>): Promise<void> {
  const endings: (() => unknown)[] = [];
  const interrupted = new Promise<void>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
  try {
    await Promise.race([run({ interrupted, atEnd: (ending) => void endings.push(ending) }), interrupted]);
  } finally {
    for (let ending = endings.pop(); ending; ending = endings.pop()) {
      await Promise.resolve()
        .then(ending)
        .catch((error: Error) => tell(`While shutting down: ${error.message}`));
    }
    // An interrupted start may have left work behind, and none of it can outlive this process.
    setTimeout(() => process.exit(), 100).unref();
  }
}

export interface Lifetime {
  interrupted: Promise<void>;
  atEnd(ending: () => unknown): void;
}

/** The line that scripts wait for. With `--json` it moves to standard error, and the value takes its place. */
export function sayReady(line: Line, value: object | false): void {
  if (!value) return print([line]);
  printJson(value);
  tell(line);
}
