import type { Stored } from '../src/bus/streams.ts';
import type { LogRecord } from '../src/protocol/records.ts';
import { randomId } from '../src/system/ids.ts';
import { openViews } from '../src/views/views.ts';

const ALL = Number.MAX_SAFE_INTEGER;

/** Gives a way to copy a finished task under a new id: those of its records that a hub keeps for good. */
export async function copierOf(task: string, log: AsyncIterable<Stored>) {
  const views = openViews(':memory:', { identity: '', end: 0 });
  // The ids of its message, its card and its actor differ only in the first letter.
  const id = task.slice(1);
  const own: { position: number; subject: string; text: string }[] = [];
  for await (const { position, subject, data } of log) {
    const text = Buffer.from(data).toString();
    views.apply([{ position, record: JSON.parse(text) as LogRecord }]);
    if (text.includes(id) && !subject.includes('.channel.')) own.push({ position, subject, text });
  }
  const delivered = views.unsent(ALL).map(({ position }) => position);
  views.apply([{ position: ALL, record: { type: 'receipt', delivered } }]);
  const trimmed = views.superseded({ time: ALL, position: ALL }, ALL).map(({ position }) => position);
  views.close();
  const kept = own.filter(({ position }) => !trimmed.includes(position));
  return () => {
    const fresh = randomId(id.length);
    return kept.map(({ subject, text }) => ({
      subject: subject.replace(id, fresh),
      data: text.replaceAll(id, fresh),
    }));
  };
}
