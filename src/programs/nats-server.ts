import path from 'node:path';
import which from 'which';
import { faultOf, findProgram, ProgramUnavailable, type FindOptions, type Program } from './program.ts';

const natsServer: Program = {
  command: 'nats-server',
  // Older servers lack scheduled messages, or let two writers win one compare-and-set.
  oldestVersion: '2.12.5',
  sources: async () => (await import('./nats-sources.ts')).natsSources(),
  advice: async () =>
    `Install it (${process.platform === 'darwin' ? 'brew install nats-server' : 'https://nats.io/download'}), ` +
    'then put it on PATH or name it in MUSTER_NATS_SERVER.',
};

/** The full path of a nats-server that is new enough, fetched if this computer has none. */
export async function findNatsServer(options: FindOptions = {}): Promise<string> {
  if (process.platform === 'win32') {
    throw new ProgramUnavailable(
      'A hub does not run on Windows itself. Run `wsl --install`, then install Node and Muster in WSL 2.',
    );
  }
  const named = process.env['MUSTER_NATS_SERVER']?.trim();
  if (!named) return findProgram(natsServer, options);

  const file = path.resolve((await which(named, { nothrow: true })) ?? named);
  const fault = await faultOf(natsServer, file);
  if (!fault) return file;
  throw new ProgramUnavailable(
    `MUSTER_NATS_SERVER cannot be used: ${fault}. Name another, or unset it to let Muster find or fetch one.`,
  );
}
