import { DAY, HOUR, MINUTE, SECOND } from '../../src/protocol/limits.ts';
import { story } from '../support/story.ts';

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

  // A standing that overtakes the opening is stored by an actor that is still new.
  const standing = {
    revision: 1,
    placed: null,
    candidates: [],
    widenable: false,
    leaseTerm: 20_000,
    notify: [],
  };
  for (const address of ['task.t00000000000099', 'share.t00000000000099-s1'])
    team.tell(address, { type: 'standing', standing });
  return team.records;
}
