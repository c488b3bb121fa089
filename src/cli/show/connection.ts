import { styled, tell } from '../terminal.ts';

let wasConnected = true;

/** Says once that the hub is away, and once that it is back. */
export function tellConnection(connected: boolean): void {
  if (connected !== wasConnected)
    tell(styled('dim', connected ? 'The hub is back.' : 'The hub does not answer. Waiting for it…'));
  wasConnected = connected;
}
