import { appendFileSync, renameSync, statSync } from 'node:fs';
import { destination, type DestinationStream, type Logger, pino, stdTimeFunctions } from 'pino';

const MOST_BYTES = 8 * 1024 * 1024;

/** One older file is kept. Each line opens the file anew, so a full disk or a moved file costs only lines. */
const boundedFile = (file: string): DestinationStream => ({
  write(line) {
    try {
      appendFileSync(file, line, { mode: 0o600 });
      if (statSync(file).size > MOST_BYTES) renameSync(file, `${file}.1`);
    } catch {
      // There is nowhere to say so.
    }
  },
});

/** Without a file it writes to standard error. */
export const openLogger = (file: string | null): Logger =>
  pino(
    {
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: {
        // An error's other fields can hold what it was about, and a parser's message quotes its input.
        err: ({ name, message, stack = '' }: Error) => ({
          type: name,
          message: name === 'SyntaxError' ? undefined : message,
          stack: stack
            .split('\n')
            .filter((line) => /^ {4}at /.test(line))
            .join('\n'),
        }),
      },
    },
    file === null ? destination({ dest: 2, sync: true }) : boundedFile(file),
  );
