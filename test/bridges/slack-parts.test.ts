import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { fromSlack, inert } from '../../src/bridges/slack/from-slack.ts';
import { KEPT, openState } from '../../src/bridges/slack/state.ts';
import { toSlack } from '../../src/bridges/slack/to-slack.ts';
import { SlackChannelId } from '../../src/protocol/slack.ts';
import { readMessage } from '../../src/rules/mentions.ts';

describe("Slack's markup", () => {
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

  const message = { id: 'm1', channel: 'general', kind: 'text', author: 'member', attachments: [] };
  const write = (text) => toSlack({ ...message, task: null, text }, 'https://hub.example');

  it('links the addresses in prose, and keeps each in view', () => {
    expect(write('See **https://a.example/?a&b**, [x](https://b.example/é) or `https://c.example`.')).toBe(
      '*member*\nSee *<https://a.example/?a&amp;b>*, x ( <https://b.example/é> ) or `https://c.example`.',
    );
    expect(write('<https://a.example|safe>')).toBe('*member*\n&lt;<https://a.example>|safe&gt;');
  });

  it.each(['修', '😀', 'https://a.example/a/long/path '])('cuts %j to the bytes of an update', (piece) => {
    const text = write(piece.repeat(1900));
    expect(Buffer.byteLength(text)).toBeLessThan(4000);
    expect(text).toMatch(/^\*member\*\n(修|😀|<\S+path> )+…\n<\S+\|Open in Muster>$/u);
  });

  it('cuts a long text between entities, closes its fence and links to the rest', () => {
    const text = write(`\`\`\`js\n${'<'.repeat(9000)}`);
    expect(text.length).toBeLessThan(4000);
    expect(text).toMatch(
      /^\*member\*\n```\n(&lt;)+…```\n<https:\/\/hub.example\/c\/general#m1\|Open in Muster>$/,
    );
  });
});

it("tells a Slack channel's ID from its name", () => {
  expect(SlackChannelId.parse('https://app.slack.com/client/T012345678/C012345678')).toBe('C012345678');
  expect(SlackChannelId.safeParse('community').error.message).toContain('Copy link');
});

it('forgets what is old, and never what still waits for the hub', ({ onTestFinished }) => {
  const dir = mkdtempSync(path.join(tmpdir(), 'muster-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const state = openState(path.join(dir, 'state.db'));
  const [done, waiting] = ['C1', 'C2'].map((channel) => ({ channel, ts: '1.0' }));
  const pair = { id: 'm1', place: 'C1' };
  state.hear(done);
  state.hear(waiting);
  state.finish(done);
  state.want(pair, 'general', 1);
  const after = (time) => {
    state.prune(Date.now() + time);
    state.hear(done);
    return [state.waiting().map(({ said }) => said.channel), state.pair(pair)?.id];
  };
  expect(after(KEPT.missed)).toEqual([['C2'], 'm1']);
  expect(after(KEPT.pair + 1)).toEqual([expect.arrayContaining(['C1', 'C2']), undefined]);
});
