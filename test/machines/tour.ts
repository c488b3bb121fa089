import { partAddress } from '../../src/protocol/ids.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/protocol/limits.ts';
import { DEVICE, FINISHED, PULL, SIGHT, sha, story } from '../support/story.ts';

/** The records of one long story that passes through every state in which an actor can be stored. */
export function tour() {
  const team = story('one/a', 'two/a');
  const [one, two] = [team.agent('one/a'), team.agent('two/a')];
  team.project('core', { prefix: 'A prefix' });
  const share = {
    type: 'share',
    to: { account: 'two', name: null },
    title: 'A piece',
    brief: 'A piece',
    bundle: null,
  };

  team.ask('@nobody');
  for (const ending of ['needs-person', 'fatal']) one.giveUp(team.started('@one [core]', 'one/a'), ending);
  const alone = team.started('@one [core]', 'one/a');
  team.steer(alone, 'A reply');
  one.report(
    alone,
    { type: 'working' },
    { type: 'milestone', text: 'A milestone' },
    { type: 'steered', upTo: 1 },
  );
  one.goSilent(alone);
  one.claim(alone);
  one.finish(alone);

  const task = team.started('@one @two [core]', 'one/a');
  one.report(task, { type: 'working' }, ...Array(6).fill(share));
  one.report(task, { type: 'resting' });
  const piece = (number) => `${task}-s${number}`;
  for (const number of [1, 2, 3, 4]) two.claim(piece(number));
  two.report(piece(1), { type: 'working' });
  two.finish(piece(1));
  two.giveUp(piece(2), 'fatal');
  two.giveUp(piece(3), 'needs-person');
  two.goSilent(piece(4));
  two.claim(piece(4));
  two.decline(piece(5), 'It is busy.');
  const third = team.agent('two/b');
  team.channel({ type: 'add-to-roster', agent: third.id });
  team.role('core', 'two/b', 'preferred');
  one.report(task, share);
  team.ask('@two [core]');
  team.advance(2 * SECOND);
  team.advance(MINUTE);
  team.press('stop', task);

  const hello = {
    type: 'hello',
    boot: 'rivalrun',
    device: DEVICE,
    revision: 1,
    advert: team.context(`agent.${one.id}`).advert,
    replaces: null,
  };
  team.tell(`agent.${one.id}`, hello);
  team.tell(`agent.${one.id}`, hello);
  one.leave();
  team.ask('@one');
  team.advance(HOUR);
  team.advance(7 * DAY);
  team.tell(`agent.${two.id}`, { type: 'revoke' });

  // A standing that overtakes the opening is stored by an actor that is still new.
  const standing = {
    revision: 1,
    placed: null,
    candidates: [],
    widenable: false,
    leaseTerm: 20_000,
    notify: [],
    targets: [],
  };
  for (const address of ['', '-s1', '-w1', '-c1', '-d1'].map((suffix) =>
    partAddress(`t00000000000099${suffix}`),
  ))
    team.tell(address, { type: 'standing', standing });
  team.tell('confirmation.t00000000000098-c1', { type: 'stop' });
  return [...team.records, ...pullRequests(), ...deploys(), ...schedules()];
}

function pullRequests() {
  const team = story('one/a', 'two/a', 'three/a');
  const [one, two, three] = ['one/a', 'two/a', 'three/a'].map(team.agent);
  team.project('core', { check: 'npm test' });
  team.role('core', 'three/a', 'preferred');
  const ask = () => team.ask('@one [core] work');
  const open = () => {
    const task = ask();
    one.claim(task);
    one.finish(task, { pull: PULL });
    team.advance(2 * SECOND);
    return task;
  };

  const task = open();
  const watch = `${task}-w1`;
  for (const agent of [two, three]) agent.decline(watch, 'It is busy.');
  two.claim(watch);
  two.see(watch, { checks: 'none' });
  team.advance(5 * MINUTE);
  two.did(watch, { type: 'checked', passed: false, text: 'It failed.' });
  two.see(watch, { checks: 'none' });
  two.push(watch, sha(2));
  const see = (sight = {}) => two.see(watch, { head: sha(2), ...sight });
  see();
  two.review(watch);
  const confirmation = (number) => `${task}-c${number}`;
  const endings = [
    (part) => [one.claim(part), one.giveUp(part, 'needs-person')],
    (part) => [one.claim(part), one.giveUp(part, 'fatal')],
    (part) => [one.claim(part), one.report(part, { type: 'working' }), one.goSilent(part)],
    (part) => [
      one.decline(part, 'It is busy.'),
      three.decline(part, 'It is busy.'),
      one.claim(part),
      one.review(part),
      one.finish(part),
    ],
  ];
  for (const [index, end] of endings.entries()) {
    see();
    team.advance(2 * SECOND);
    end(confirmation(index + 1));
    if (index === endings.length - 1) break;
    two.giveUp(watch, 'needs-person');
    team.press('retry', task);
    team.advance(2 * SECOND);
    two.claim(watch);
  }
  two.goSilent(watch);
  two.claim(watch);
  see({ policy: 'review' });
  team.tell(`watch.${watch}`, { type: 'merge', by: 'owner', commit: sha(2), agent: one.id });
  see({ state: 'merged', mergedAs: sha(3) });

  one.act(`${open()}-w1`, { type: 'saw', news: { ...SIGHT, state: 'closed' } });
  team.press('stop', open());
  return team.records;
}

function deploys() {
  const team = story('one/a', 'two/a');
  const [one, two] = [team.agent('one/a'), team.agent('two/a')];
  team.project('core');
  team.deploy();
  for (const agent of [one, two]) agent.mayDeploy();
  const asked = team.started('@one [core] work', 'one/a');
  one.report(asked, { type: 'deploy', target: 'staging' }, FINISHED);
  const [second, third, fourth] = [team.deploy(), team.deploy(), team.deploy()];
  team.press('stop', third);
  team.tell(`deploy.${fourth}-d1`, { type: 'cancel', reason: 'Cancelled.' });
  team.advance(2 * SECOND);
  for (const agent of [one, two]) agent.decline(`${asked}-d1`, 'It is busy.');
  one.claim(`${asked}-d1`);
  one.goSilent(`${asked}-d1`);
  one.claim(`${asked}-d1`);
  one.report(`${asked}-d1`, { type: 'starting', commit: sha(1) }, FINISHED);
  two.claim(`${second}-d1`);
  two.report(`${second}-d1`, { type: 'starting', commit: sha(1) });
  two.goSilent(`${second}-d1`);
  team.tell(`deploy.${second}-d1`, { type: 'release', by: 'owner' });
  return team.records;
}

function schedules() {
  const team = story('one/a');
  const schedule = team.schedule('nightly');
  team.advance(HOUR + DAY);
  for (const type of ['pause', 'remove']) team.tell(schedule, { type });
  return team.records;
}
