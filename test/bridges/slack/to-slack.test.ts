import { expect, it } from 'vitest';
import { toSlack } from '../../../src/bridges/slack/to-slack.ts';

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
