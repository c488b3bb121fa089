import type { HubAddress } from './address.ts';
import type { Home } from './home.ts';
import { readJson, writeJson } from './json-file.ts';

export interface Device {
  account: string;
  token: string;
}

/** A home belongs to one hub, and holds a person's sign-in and its node's side by side. */
export interface SignIn extends HubAddress {
  format: 1;
  person?: Device;
  /** The account that this computer's agent runs under. */
  node?: Device;
}

export const readSignIn = (home: Home): SignIn | undefined => readJson(home.signIn) as SignIn | undefined;

export const updateSignIn = (home: Home, change: Omit<SignIn, 'format'>): Promise<void> =>
  writeJson(home.signIn, { format: 1, ...readSignIn(home), ...change });
