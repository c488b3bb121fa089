import type { ConfinedProcess } from '../system/confined.ts';
import { type Launch, type Launcher, type Launchpad, startLauncher } from './launch.ts';
import type { Network } from './network.ts';

/** Leaves the moment after a session's end to its report. */
const PAUSE_MS = 20;

export interface Berth extends Network {
  launch(launch: Launch): ConfinedProcess;
  /** Starts the next launcher now, since a fork of the node takes as long as all that bubblewrap does. */
  standBy(): void;
}

/** A network in which processes can be started. */
export function berthIn(network: Network, programs: Omit<Launchpad, 'entrance'>): Berth {
  const start = () => startLauncher({ ...programs, entrance: network.entrance });
  let standby: Launcher | undefined;
  let timer: NodeJS.Timeout | undefined;

  function prepare(): void {
    try {
      standby ??= start();
    } catch {
      // It fails again, and is reported, when a session needs it.
    }
  }

  return {
    ...network,
    standBy() {
      clearTimeout(timer);
      timer = setTimeout(prepare, PAUSE_MS).unref();
    },
    launch(launch) {
      clearTimeout(timer);
      const launcher = standby?.isWaiting() ? standby : start();
      standby = undefined;
      return launcher.launch(launch);
    },
    destroy() {
      clearTimeout(timer);
      standby?.dismiss();
      network.destroy();
    },
  };
}
