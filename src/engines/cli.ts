// What all engines have in common: a program, a sign-in that the node adds, and a driver.

import type { ConfinedCommand } from '../system/confined.ts';
import type { Detection, Engine, Owner, SessionSetup, TrialPlace } from './engine.ts';
import { detectionOf } from './failure.ts';
import type { Program } from './install.ts';
import { openAccount } from './model/account.ts';
import type { ApiName, Endpoint } from './model/apis.ts';
import { createRelay, type Line } from './model/relay.ts';
import { signedOut, type SignIn } from './model/sign-in.ts';
import { type Driver, runSession } from './session.ts';
import { probe, type Wire } from './wire.ts';

/** A program that has answered is not started again for this long, however often its sign-in is checked. */
const PROOF_MS = 9 * 60_000;

export interface Launch<Own extends SignIn> {
  program: Program;
  signIn: Own;
  setup: SessionSetup;
  line: Line;
  /** The model's address as seen from inside. */
  modelUrl: string;
}

export interface Cli<Own extends SignIn = SignIn> {
  name: string;
  title: string;
  howToSignIn: string;
  howToUpdate?: string;
  /** Those that it can use a key for, its maker's first. */
  apis: readonly [ApiName, ...ApiName[]];
  /** Those that it takes. Missing where each model has its own. */
  efforts?: readonly string[];
  locate(owner: Owner): Program;
  /** The one that the owner's own CLI would use. */
  readSignIn(owner: Owner, wish: { model?: string; provider?: string }): Own;
  signInAt(endpoint: Endpoint, model?: string): Own;
  /** Also those of a sign-in that another one outranks. Never throws. */
  readSecrets(owner: Owner): string[];
  renew?(owner: Owner): Promise<void>;
  /** With no tools, no state and no way to the model. */
  probeCommand(program: Program, signIn: Own): ConfinedCommand;
  handshake(wire: Wire, cwd: string): Promise<unknown>;
  drive(launch: Launch<Own>): Driver;
}

export interface CliOptions {
  /** Of an engine that serves one profile, with that profile's model. */
  name?: string;
  model?: string;
  endpoint?: Endpoint;
  /** The endpoint's key. `read` gives null while it is not set. */
  key?: { name: string; read(): Promise<string | null> };
  /** The owner accepts that sessions can read a sign-in that cannot be hidden. */
  isExposed?: boolean;
}

export function cliEngine<Own extends SignIn>(cli: Cli<Own>, owner: Owner, options: CliOptions = {}): Engine {
  const { name = cli.name, model, endpoint, key } = options;
  const keyAdvice = key ? `Run \`muster node key set ${key.name}\`.` : 'Add the profile again, with --key.';
  const howToSignIn = endpoint ? keyAdvice : cli.howToSignIn;
  let keyValue: string | undefined;
  let provenUntil = 0;

  function withoutKey(provider?: string): Own {
    const signIn = endpoint ? cli.signInAt(endpoint, model) : cli.readSignIn(owner, { model, provider });
    if (!signIn.exposes || options.isExposed) return signIn;
    throw signedOut(
      `${cli.title} is set to use ${signIn.exposes}, whose credentials cannot be hidden from a session. ` +
        `To accept that, run \`muster node engine expose ${cli.name}\`.`,
    );
  }

  async function read(provider?: string): Promise<Own> {
    const signIn = withoutKey(provider);
    if (!key) return signIn;
    const value = await key.read().catch((error: Error) => Promise.reject(signedOut(error.message)));
    keyValue = value?.trim();
    if (!keyValue) throw signedOut(`The key ${key.name} is not set. ${howToSignIn}`);
    return { ...signIn, upstream: { ...signIn.upstream, key: keyValue } };
  }

  const title = endpoint ? `The profile ${name}` : cli.title;
  const account = openAccount({ title, howToSignIn, read, renew: async () => cli.renew?.(owner) });
  const relay = createRelay(account);

  async function detect({ spawn, home }: TrialPlace): Promise<Detection> {
    const program = cli.locate(owner);
    const signIn = await account.current();
    if (account.wasRefused(signIn)) throw account.refused();
    if (Date.now() < provenUntil) return { state: 'ready' };
    try {
      await probe(spawn(cli.probeCommand(program, signIn)), (wire) => cli.handshake(wire, home));
    } catch (error) {
      const { state, detail } = detectionOf(error);
      const update = cli.howToUpdate && `If ${cli.title} is old, run \`${cli.howToUpdate}\`.`;
      const advice = state === 'not-signed-in' && !endpoint ? howToSignIn : update;
      return { state, detail: [detail, advice].filter(Boolean).join(' ') };
    }
    provenUntil = Date.now() + PROOF_MS;
    return { state: 'ready' };
  }

  return {
    name,
    howToSignIn,
    absence() {
      try {
        cli.locate(owner);
        return undefined;
      } catch (error) {
        return detectionOf(error);
      }
    },
    detect: (place) => detect(place).catch(detectionOf),
    secrets: () => (endpoint ? [keyValue ?? []].flat() : cli.readSecrets(owner)),
    serveModel: relay.serve,
    start(setup) {
      const line = relay.open();
      return runSession(
        setup,
        () => {
          const [program, signIn] = [cli.locate(owner), withoutKey()];
          line.provider = signIn.provider;
          const mounts = [...program.mounts, ...(signIn.mounts ?? [])];
          const modelUrl = `${setup.origin}/model${line.path}`;
          return heed(line, cli.drive({ program: { ...program, mounts }, signIn, setup, line, modelUrl }));
        },
        () => relay.close(line),
      );
    },
  };
}

/** The node sees the API's own answers, which say more than an engine does, and sooner. */
function heed(line: Line, driver: Driver): Driver {
  return {
    ...driver,
    converse(wire, emit) {
      // An engine would go on retrying for minutes.
      line.on('refused', ({ kind, message }) => {
        if (kind === 'signed-out') emit({ type: 'failed', failure: { kind, message } });
      });
      line.on('blind', () => emit({ type: 'blind' }));
      line.on('unreachable', (message) => emit({ type: 'unreachable', message }));
      return driver.converse(wire, emit);
    },
    explain(failure) {
      if (!line.refusal || (failure.kind !== 'crashed' && failure.kind !== line.refusal.kind)) return failure;
      const { kind, message, resetsAt = failure.resetsAt } = line.refusal;
      return {
        kind,
        message: failure.kind === 'fatal' ? failure.message : message,
        ...(resetsAt && { resetsAt }),
      };
    },
  };
}
