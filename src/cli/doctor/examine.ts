import { existsSync } from 'node:fs';
import { type Client, HubRefusal } from '../../client/client.ts';
import type { Output } from '../../protocol/api.ts';
import type { Home } from '../../system/home.ts';
import { type Device, readSignIn } from '../../system/sign-in.ts';
import { type Computer, isHubError, readComputer } from '../computer.ts';
import { clientFor, SIGN_IN } from '../hub.ts';
import {
  agreementFindings,
  channelFindings,
  outsideFindings,
  readChannel,
  rosterFindings,
} from './channel.ts';
import { abilityFindings, nodeFindings, oversightFindings } from './computer.ts';
import { anyOf, type Finding, isClear, ok, problem, warning } from './finding.ts';

interface Visit {
  hub: Client;
  me: Output<'me'>;
}

const NEW_LINK = 'Join with a link from: muster invite';

/** Tries both sign-ins of the home. */
async function visitHub(home: Home): Promise<{ findings: Finding[]; person?: Visit; node?: Visit }> {
  const signIn = readSignIn(home);
  if (!signIn) return { findings: [problem('sign-in', `${home.root} is not signed in.`, SIGN_IN)] };
  const findings: Finding[] = [];
  const visit = async (device: Device, slot: 'person' | 'node') => {
    const hub = clientFor(signIn.url, device.token, signIn.pin);
    try {
      const me = await hub.call('me', {});
      findings.push(
        ok('sign-in', `${slot === 'node' ? 'Its agent runs under' : 'You are'} @${device.account}.`),
      );
      return { hub, me };
    } catch (error) {
      if (!(error instanceof HubRefusal) || error.status >= 500) throw error;
      const mend =
        slot === 'person' && existsSync(home.hub.keys)
          ? 'Restart the hub, which signs its own home in again.'
          : `${NEW_LINK} ${device.account}${slot === 'node' ? ' --machine' : ''}`;
      findings.push(
        (slot === 'node' ? problem : warning)('sign-in', `@${device.account}: ${error.message}`, mend),
      );
      return undefined;
    }
  };
  if (!signIn.node)
    findings.push(problem('sign-in', 'This computer has no agent.', 'Run: muster node enrol'));
  try {
    const person = signIn.person && (await visit(signIn.person, 'person'));
    const node = signIn.node && (await visit(signIn.node, 'node'));
    return { findings: [...findings, ok('hub', `It answers at ${signIn.url}.`)], person, node };
  } catch (error) {
    if (!isHubError(error)) throw error;
    return { findings: [...findings, problem('hub', error.message)] };
  }
}

async function parkedFindings({ hub, me }: Visit): Promise<Finding[]> {
  if (!me.account.ownsHub) return [];
  const parked = await hub.call('parked', {});
  if (parked.length === 0) return [ok('parked', 'The hub has handled every message.')];
  return parked.map(({ actor, event, error, at }) =>
    warning('parked', `${actor} could not handle ${event} at ${at}: ${error}`),
  );
}

/** Walks the way that work takes to this computer, from `only` or from any channel. */
export async function examine(
  home: Home,
  only?: string,
): Promise<{ computer: Computer; findings: Finding[] }> {
  const [{ findings, person, node }, computer] = await Promise.all([visitHub(home), readComputer(home)]);
  const withHub =
    existsSync(home.hub.keys) && findings.some(({ step, state }) => step === 'hub' && state !== 'ok');
  if (readSignIn(home)?.node)
    findings.push(...nodeFindings(computer, withHub ? 'muster up' : 'muster node start'));
  findings.push(...abilityFindings(computer), ...oversightFindings(computer));

  if (node) {
    const { serves } = computer.settings;
    const names = only ? [only] : serves.length > 0 ? serves : node.me.channels.map(({ name }) => name);
    const ways: Finding[][] = [];
    for (const name of names) {
      // A machine account may serve its owner's channels without being able to read them.
      const member = [node, person].find((visit) =>
        visit?.me.channels.some((channel) => channel.name === name),
      );
      const channel = member && (await readChannel(member.hub, name));
      ways.push([
        ...agreementFindings(name, computer, node.me.account.handle),
        ...(channel
          ? await channelFindings(channel, computer, home, isClear(findings))
          : await outsideFindings(node.hub, name, computer)),
      ]);
    }
    const none = problem('serving', 'This computer serves no channel.', 'Run: muster node serve CHANNEL');
    findings.push(...(ways.length > 0 ? anyOf(ways) : [none]));
  }
  for (const { name } of person && !node ? person.me.channels : []) {
    if (person && (only ?? name) === name)
      findings.push(...rosterFindings(await readChannel(person.hub, name)));
  }
  if (person) findings.push(...(await parkedFindings(person)));
  return { computer, findings };
}
