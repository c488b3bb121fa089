import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, it } from 'vitest';
import { PullRequest } from '../../../src/web/card/pull-request.tsx';
import { actionsOn } from '../../../src/web/card/states.ts';
import { actorOfCard, historyOf } from '../../../src/web/inspector/address.ts';
import { card } from '../resources.ts';

const placed = (actions, cards, isAdmin = true) =>
  cards.map((each) => actionsOn({ actions, cards }, each, isAdmin));

it('puts each action on the card that calls for it, and keeps those of admins from others', () => {
  const cards = [card('', 'pr-open'), card('w1', 'pr-open'), card('c1', 'waiting'), card('d1', 'waiting')];
  const actions = ['stop', 'merge', 'confirm', 'cancel-deploy'];
  expect(placed(actions, cards)).toEqual([['stop', 'merge'], ['merge'], ['confirm'], ['cancel-deploy']]);
  expect(placed(actions, cards, false)).toEqual([['stop'], [], [], ['cancel-deploy']]);
});

it("gives an admin's deploy its actions, although it has no lead", () => {
  const unknown = [card('d1', 'failed'), card('d2', 'needs-input')];
  expect(placed(['stop', 'release'], unknown)).toEqual([[], ['stop', 'release']]);
  expect(placed(['stop', 'release'], unknown, false)).toEqual([[], ['stop']]);
  expect(placed(['retry'], [card('d1', 'failed')])).toEqual([['retry']]);
});

it("finds each card's chart, and its history", () => {
  const actors = ['', 's2', 'w1', 'c1', 'd1'].map((part) => actorOfCard(card(part, 'done')));
  expect(actors.map((actor) => actor.replace('t0123456789abcd', ''))).toEqual([
    'task.',
    'share.-s2',
    'watch.-w1',
    'confirmation.-c1',
    'deploy.-d1',
  ]);
  expect(new Set(actors.map(historyOf))).toEqual(new Set(['task.t0123456789abcd']));
  expect(historyOf('target.general~core~eu-west')).toBe('target.general~core~eu-west');
});

it('links a pull request only on the web, and tells closed from merged', () => {
  const pull = { number: 7, branch: 'muster/t', base: 'main', head: 'a'.repeat(40), checks: 'failed' };
  const html = (url, state) =>
    renderToStaticMarkup(createElement(PullRequest, { pull: { ...pull, url, state } }));
  expect(html('https://example.com/pull/7', 'merged')).toMatch(/href="https:.*#7.*Checks failed.*Merged/);
  expect(html('file:///core.git', 'closed')).toContain('Closed, not merged');
  expect(html('file:///core.git', 'closed')).not.toContain('href');
});
