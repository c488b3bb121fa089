import { createNodeKey } from '../bus/credentials.ts';
import { dial, type Line, type LineOptions } from '../bus/node-side.ts';
import { type Client, HubRefusal } from '../client/client.ts';
import type { Advert } from '../protocol/advert.ts';
import type { Output } from '../protocol/api.ts';
import { HEARTBEAT_INTERVAL, SECOND } from '../protocol/limits.ts';
import type { LiveActivity, Presence, UplinkAnswer, UplinkRequest, Verb } from '../protocol/uplink.ts';
import { NODE_PROTOCOL, type Wanted } from '../protocol/wanted.ts';
import { createBell } from '../system/bell.ts';
import { coalesce } from '../system/coalesce.ts';
import { randomId } from '../system/ids.ts';

const REDIAL = { least: 100, most: SECOND };
const HTTP_TIMEOUT = 3 * SECOND;

export interface LinkOptions {
  client: Client;
  hub: LineOptions['hub'];
  enrol(signal: AbortSignal): Promise<Output<'enrol'>>;
  advert(): Advert;
  leases(): { part: string; epoch: number }[];
  /** The hub has this node again, after taking it to be offline. */
  onLapse(silence: number): void;
  onTaken(task: string): void;
  /** The wanted state, or anything else that the link shows, has changed. */
  onChange(): void;
}

/** The node's standing connection: it dials, registers, sends heartbeats and keeps the newest wanted state. */
export function openLink(options: LinkOptions) {
  const boot = randomId(12);
  const key = createNodeKey();
  const closing = new AbortController();
  const { signal } = closing;
  const beat = createBell();
  const state = {
    identity: null as Output<'enrol'> | null,
    /** Null until the hub has first been heard. It is kept while the hub is out of reach. */
    wanted: null as Wanted | null,
    standing: 'unknown' as Presence['standing'],
    duplicated: false,
    /** Why the hub cannot be reached, while it cannot. */
    trouble: null as string | null,
  };
  /** By the wall clock, which goes on while a laptop sleeps. */
  let lastHeard: number | undefined;
  let line: Line | undefined;
  let access: Output<'connect'> | undefined;
  let [position, revision, numbered, advertised] = [0, 0, '', ''];

  const isShutOut = () => state.standing === 'rival' || state.standing === 'revoked';

  function take(wanted: Wanted | undefined): void {
    for (const task of wanted?.taken ?? []) options.onTaken(task);
    if (!wanted || wanted.position < position || isShutOut()) return;
    [position, state.wanted] = [wanted.position, wanted];
    options.onChange();
  }

  async function call<V extends Verb>(
    verb: V,
    request: Omit<UplinkRequest<V>, 'boot' | 'position'>,
  ): Promise<UplinkAnswer<V>> {
    if (!line) throw new Error('The hub is out of reach.');
    const answer = await line.call(verb, { ...request, position } as Omit<UplinkRequest<V>, 'boot'>);
    if ('standing' in answer) {
      [state.standing, state.duplicated, state.trouble] = [answer.standing, answer.duplicated, null];
      if (answer.standing === 'current') {
        if (answer.returned && lastHeard !== undefined) options.onLapse(Date.now() - lastHeard);
        lastHeard = Date.now();
      }
      if (answer.standing === 'revoked')
        state.trouble = 'Its sign-in has been revoked. Join again with a new link.';
      // Its leases are no longer this node's.
      if (isShutOut())
        state.wanted = { position, offers: [], leases: [], parked: [], lookouts: [], channels: [] };
      options.onChange();
    }
    if ('wanted' in answer) take(answer.wanted);
    return answer;
  }

  /** Says hello, if the hub may not have this computer as it is now. */
  const advertise = coalesce(async () => {
    const advert = options.advert();
    const text = JSON.stringify(advert);
    if (state.standing === 'current' && text === advertised) return;
    advertised = '';
    // The same advert under the same revision is a repeat, for which the hub writes nothing.
    if (text !== numbered) [numbered, revision] = [text, revision + 1];
    await call('hello', { revision, advert });
    advertised = text;
  });

  async function pulse(): Promise<void> {
    // A channel that the account could not serve may have let it in since.
    if (options.advert().serves.length !== state.wanted?.channels.length) advertised = '';
    if (!isShutOut()) await call('heartbeat', { leases: options.leases() });
    await advertise();
  }

  async function connect(): Promise<Line> {
    try {
      const patience = AbortSignal.any([signal, AbortSignal.timeout(HTTP_TIMEOUT)]);
      const { agent } = (state.identity ??= await options.enrol(patience));
      access = await options.client.call(
        'connect',
        { agent, publicKey: key.publicKey, protocol: NODE_PROTOCOL },
        patience,
      );
    } catch (error) {
      // The bus may be up while this node's own hub is not.
      if (!access || (error instanceof HubRefusal && error.status < 500)) throw error;
    }
    return dial({ ...access, hub: options.hub, seed: key.seed, boot, onWanted: take });
  }

  async function converse(dialled: Line): Promise<void> {
    const hungUp = new AbortController();
    void dialled.closed.then(() => hungUp.abort());
    // A restored hub starts from a lower position. Hello is answered from the newest.
    [line, position, state.standing] = [dialled, 0, 'unknown'];
    for (let next = advertise; !hungUp.signal.aborted && !signal.aborted;) {
      const began = performance.now();
      const failed = await next().then(
        () => false,
        (error: Error) => Boolean((state.trouble = error.message)),
      );
      // The first heartbeat follows at once, since leases may have been silent for a while.
      const pause = failed
        ? REDIAL.most / 4
        : next === advertise
          ? 0
          : HEARTBEAT_INTERVAL - (performance.now() - began);
      if (!failed) next = pulse;
      await beat.next(Math.max(0, pause), hungUp.signal);
    }
  }

  const running = (async () => {
    for (let pause = REDIAL.least; !signal.aborted; pause = Math.min(2 * pause, REDIAL.most)) {
      try {
        const dialled = await connect();
        pause = REDIAL.least / 2;
        await converse(dialled).finally(() => dialled.close());
        state.trouble = 'The connection to the bus was lost.';
      } catch (error) {
        state.trouble = (error as Error).message;
      }
      [line, state.standing] = [undefined, 'unknown'];
      if (signal.aborted) return;
      options.onChange();
      await beat.next(pause * (0.5 + Math.random()), signal);
    }
  })();

  return {
    boot,
    state: state as Readonly<typeof state>,
    call,
    /** Settles once the hub has the present advert, or cannot be told. */
    advertise: () => advertise().catch(() => {}),
    show: (activity: LiveActivity) => line?.show(activity),
    async close(): Promise<void> {
      closing.abort();
      await Promise.race([call('bye', {}).catch(() => {}), beat.next(SECOND)]);
      beat.ring();
      await line?.close();
      await running;
    },
  };
}

export type Link = ReturnType<typeof openLink>;
