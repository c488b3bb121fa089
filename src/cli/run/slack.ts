import { createClient } from '../../client/client.ts';
import { createKeys, MAX_KEY_BYTES } from '../../node/keys.ts';
import type { Home } from '../../system/home.ts';
import { takeLock } from '../../system/lock.ts';
import { readSignIn } from '../../system/sign-in.ts';
import type { Answer, Context } from '../command.ts';
import { lightFetch } from '../http.ts';
import { hubOf } from '../hub.ts';
import { secretInput } from '../input.ts';
import { localTime, styled, tell } from '../terminal.ts';
import { inForeground, sayReady } from './lifetime.ts';

const TOKEN_NAME = 'Slack bridge';

/** Apart from the node's keys, which a deploy can be given. */
const keysOf = (home: Home) =>
  createKeys(home, process.env, {
    file: home.slack.keys,
    label: 'Muster Slack',
    command: () => 'muster slack setup',
  });

/** A pipe gives both at once, in any order and among any other text. */
async function readTokens() {
  let text = '';
  async function read(kind: string, prefix: string): Promise<string> {
    if (process.stdin.isTTY || prefix === 'xapp')
      text += ` ${await secretInput(`The ${kind} token (${prefix}-…): `, MAX_KEY_BYTES)}`;
    const token = new RegExp(`\\b${prefix}-[\\w-]+`).exec(text)?.[0];
    if (!token)
      throw new Error(`The ${kind} token, which starts with ${prefix}-, is missing. Nothing was changed.`);
    return token;
  }
  return { app: await read('app-level', 'xapp'), bot: await read('bot', 'xoxb') };
}

export async function setUp({ home }: Context, { file = false }: { file?: boolean }): Promise<Answer> {
  const hub = hubOf(home);
  if (!(await hub.call('me', {})).account.ownsHub)
    throw new Error("Only the hub's owner can set up the bridge, since it posts in other people's names.");
  const { app, bot } = await readTokens();
  const keys = keysOf(home);
  await keys.set('SLACK_APP_TOKEN', app, { file });
  await keys.set('SLACK_BOT_TOKEN', bot, { file });

  // Slack gives each event to only one socket, so an earlier bridge has to end.
  const earlier = (await hub.call('devices', {})).filter(
    ({ name, scope, revoked }) => name === TOKEN_NAME && scope === 'act-as' && !revoked,
  );
  const { token } = await hub.call('createToken', { name: TOKEN_NAME, scope: 'act-as' });
  await keys.set('HUB_TOKEN', token, { file });
  for (const { id } of earlier) await hub.call('revokeDevice', { device: id });
  const where = file ? `${home.slack.keys}, which only you can read` : 'the system keychain';
  return {
    value: { place: file ? 'file' : 'keychain' },
    lines: [`The tokens are kept in ${where}. Next: muster slack start`],
  };
}

export const start = ({ home, json }: Context): Promise<void> =>
  inForeground(async (lifetime) => {
    const keys = keysOf(home);
    const signIn = readSignIn(home);
    const [appToken, botToken, token] = [
      await keys.get('SLACK_APP_TOKEN'),
      await keys.get('SLACK_BOT_TOKEN'),
      await keys.get('HUB_TOKEN'),
    ];
    if (!signIn || !appToken || !botToken || !token)
      throw new Error(`${home.root} has no tokens for Slack. Run \`muster slack setup\` first.`);
    const lock = await takeLock(home.slack.lock);
    if (!lock) throw new Error(`The bridge of ${home.root} is already running.`);
    const ending = new AbortController();
    lifetime.atEnd(() => lock.release());
    lifetime.atEnd(() => ending.abort());

    const { runBridge } = await import('../../bridges/slack/bridge.ts');
    const log = (line: string) => tell([styled('dim', `${localTime(new Date().toISOString())} `), line]);
    let isReady = false;
    await runBridge({
      access: { apiUrl: process.env.MUSTER_SLACK_API || 'https://slack.com/api/', appToken, botToken },
      hub: (actAs) => createClient({ url: signIn.url, token, actAs, fetch: lightFetch(signIn.pin) }),
      stateFile: home.slack.state,
      signal: ending.signal,
      onProblem: log,
      onConnected(team) {
        if (isReady) log('Connected to Slack again.');
        else sayReady(`The bridge is ready: ${team}`, json && { team });
        isReady = true;
      },
    });
  });
