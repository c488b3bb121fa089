import fc from 'fast-check';
import { expect, it } from 'vitest';
import { KEPT, learn, unbroken, UNREAD } from '../../../src/web/timeline/history.ts';

const message = (order, revision = 1) => ({ id: `m${order}`, order, revision, task: null });
const news = (order, revision) => ({ type: 'message', message: message(order, revision) });
const page = (orders, from, to, position = 0) => ({
  type: 'page',
  messages: orders.map((order) => message(order)),
  from,
  to,
  position,
  jumps: to === Infinity,
});
const card = (state, revision) => ({
  type: 'message',
  message: { id: 'card', order: 1, revision, task: { cards: [{ message: 'card', state }] } },
});
const thought = { type: 'activity', card: 'card', activity: [{ kind: 'thinking', text: 'Hm' }] };

const after = (events) => events.reduce((history, event) => learn(history, event), UNREAD);
function shown(events) {
  const history = after(events);
  return unbroken(history.known, history).map(({ order, revision }) => `${order}.${revision}`);
}

it('shows each message once, at its newest and in order, however pages and events arrive', () => {
  const events = [news(2, 3), news(2, 2), news(11, 1)];
  const pages = [page([9, 10], 9, Infinity), page([1, 2], -Infinity, 9)];
  const twice = [...events, ...events, 'page', 'page'];
  fc.assert(
    fc.property(fc.shuffledSubarray(twice, { minLength: twice.length }), (shuffled) => {
      const reads = [...pages];
      const arrived = shuffled.map((event) => (event === 'page' ? reads.shift() : event));
      expect(shown([...arrived, pages[1]])).toEqual(['1.1', '2.3', '9.1', '10.1', '11.1']);
    }),
  );
});

it('holds back a changed old message until the gap after it is read', () => {
  const events = [page([3, 4], 3, Infinity), news(1, 2)];
  expect(shown(events)).toEqual(['3.1', '4.1']);
  expect(shown([...events, page([1, 2], -Infinity, 3)])).toEqual(['1.2', '2.1', '3.1', '4.1']);
});

it('keeps a bounded stretch however much arrives, and refuses a page from before what it let go', () => {
  const flood = Array.from({ length: 1000 }, (_, index) => news(index + 2, index + 2));
  const history = after([page([1], -Infinity, Infinity), ...flood]);
  expect(history.known.size).toBe(KEPT.shown + KEPT.strays);
  expect(unbroken(history.known, history).map(({ order }) => order)).toEqual(
    flood.slice(-KEPT.shown).map((event) => event.message.order),
  );
  const earlier = (position) => learn(history, page([1], -Infinity, history.from, position), 1).from;
  expect([earlier(5), earlier(1001)]).toEqual([history.from, -Infinity]);
});

it('keeps activity that comes before its card has started', () => {
  expect(after([thought, card('waiting', 1), card('planning', 2)]).activity.get('card')).toHaveLength(1);
});

it.each(['done', 'failed', 'stopped', 'handed-over'])('drops activity once a card is %s', (state) => {
  const running = [card('working', 1), thought];
  expect(after(running).activity.size).toBe(1);
  expect(after([...running, card(state, 2), thought]).activity.size).toBe(0);
});

it('shows every card of a task from the newest copy of that task', () => {
  const copy = (id, revision, state) => ({
    type: 'message',
    message: {
      id,
      revision,
      task: { id: 'task', state, cards: [{ message: 'watch' }, { message: 'lead' }] },
    },
  });
  const events = [copy('watch', 1, 'pr-open'), copy('lead', 2, 'done')];
  for (const order of [events, events.toReversed()])
    expect(after(order).known.get('watch').task.state).toBe('done');
});
