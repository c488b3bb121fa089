import { expect, it } from 'vitest';
import { fromSlack, inert } from '../../../src/bridges/slack/from-slack.ts';
import { readMessage } from '../../../src/rules/mentions.ts';

const names = new Map([
  ['U1', '@member'],
  ['U2', inert('＠build [core]')],
]);
const read = (text) => fromSlack(text, 'UBOT', names);

it.each([
  ['<@UBOT> ask <@U1> in <#C1|ops>', '@anyone ask @member in #ops'],
  ['<@UBOT>, @build/desk go', '@build/desk go'],
  ['&amp;lt; &lt;@UBOT&gt;', '&lt; <@UBOT>'],
  ['<http://setup.py|setup.py> <https://a.example/?a&amp;b>', 'setup.py https://a.example/?a&b'],
  ['<https://a.example|docs> <mailto:a@b.example|a@b.example>', '[docs](https://a.example) a@b.example'],
  ['run ```npm test\nnpm start``` now', 'run \n```\nnpm test\nnpm start\n```\n now'],
])('reads %j', (text, markdown) => expect(read(text)).toBe(markdown));

it.each([
  ['&gt; <@UBOT> quoted\n@build go', ['build']],
  ['```<@UBOT> code\nmore``` @build go', ['build']],
  ['<@U2> <!here> <!subteam^S1|@build>', []],
])('leaves in %j the mentions that its writer meant', (text, accounts) => {
  expect(readMessage(read(text))).toEqual({
    mentions: accounts.map((account) => ({ account, name: null })),
    tag: null,
  });
});
