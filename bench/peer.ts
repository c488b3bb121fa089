import path from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { median } from './figures.ts';
import { diskOf } from './usage.ts';

const Times = z.object({ p50: z.number(), p99: z.number() });

/** What is read of the JSON that a driver prints. */
const Printed = z.object({
  node: z.literal(process.version),
  /** Null if it was given an installation in `PEER_INSTALL`. */
  install: z.object({ diskMiB: z.number() }).nullable(),
  engineAlone: z.object({ spawnToExitMs: Times }),
  start: z.object({ restartMs: z.array(z.number()).min(1) }),
  idle: z.object({ pssMiB: z.number(), cpuPercentOfOneCore: z.number() }),
  mention: z.object({ toEngineStartMs: Times }),
  throughput: z.array(
    z.union([
      z.object({ tasksPerSecond: z.number(), cpuMsPerTask: z.number() }),
      z.object({ stalled: z.literal(true) }),
    ]),
  ),
});

export type Peer = Awaited<ReturnType<typeof measurePeer>>;

/** Runs the peer's driver on this Node. Of several rounds, the peer gets its best. */
export async function measurePeer(driver: string) {
  const { stdout } = await execa(path.resolve(process.env.INIT_CWD ?? '', driver), {
    env: { PATH: `${path.dirname(process.execPath)}:${process.env.PATH}` },
    stderr: 'inherit',
  });
  const parsed = Printed.safeParse(JSON.parse(stdout));
  if (!parsed.success) throw new Error(`${driver} printed something else:\n${z.prettifyError(parsed.error)}`);
  const { install, engineAlone, start, idle, mention, throughput } = parsed.data;
  const rounds = throughput.filter((round) => 'tasksPerSecond' in round);
  const installed = process.env.PEER_INSTALL;
  return {
    dispatchP50: mention.toEngineStartMs.p50,
    dispatchP99: mention.toEngineStartMs.p99,
    ...(rounds.length > 0 && {
      tasksPerSecond: Math.max(...rounds.map(({ tasksPerSecond }) => tasksPerSecond)),
      cpuPerTask: Math.min(...rounds.map(({ cpuMsPerTask }) => cpuMsPerTask)) - engineAlone.spawnToExitMs.p50,
    }),
    restart: median(start.restartMs),
    idleMemory: idle.pssMiB,
    idleCpu: idle.cpuPercentOfOneCore,
    installedSize: install?.diskMiB ?? (installed ? diskOf(path.join(installed, 'node_modules')) : undefined),
  };
}
