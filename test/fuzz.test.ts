// Each parser of Muster's own gives a value or a reason for any text. `FUZZ=1000000 npm test -- fuzz` tries more.

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { listenAddress, publicUrl } from '../src/cli/addresses.ts';
import { readLink } from '../src/cli/link.ts';
import { gibibytes, seconds } from '../src/cli/values.ts';
import { logTail } from '../src/forges/text.ts';
import { repositoryId, withoutCredentials } from '../src/git/url.ts';
import { readHost } from '../src/node/reach/allowances.ts';
import { FileName } from '../src/protocol/attachment.ts';
import { CalendarDate, TimeOfDay, TypedEvery, TypedWeekday, Zone } from '../src/protocol/calendar.ts';
import { readMessage } from '../src/rules/mentions.ts';
import { quoted } from '../src/rules/quote.ts';
import { readBudget } from '../src/rules/spending.ts';
import { readPatch } from '../src/web/card/patch.ts';

const PIECES = [
  ...'@[]()<>`*_#%:/\\.,-+!?&=~|0199\n\r\t \0\uD800\u00A0'.split(''),
  ...'https://|ssh://|git@|localhost|::1|65536|.git|%zz|build|```|> |@@ -1 +1 @@|diff --git '.split('|'),
  ...'9|am|pm|24:00|2027-02-30|Europe/|UTC|mon|week|1e9|GiB|usd|İ|请|😀|\u001B['.split('|'),
];
const text = fc.string({
  unit: fc.oneof(
    { arbitrary: fc.constantFrom(...PIECES), weight: 9 },
    fc.string({ unit: 'binary', maxLength: 2 }),
  ),
  maxLength: 14,
});

const NEVER_REFUSE = {
  readMessage,
  readBudget: (typed) => readBudget(typed) ?? null,
  quoted,
  logTail,
  repositoryId,
  withoutCredentials,
  readPatch: (patch) => readPatch(patch, 100),
  ...Object.fromEntries(
    Object.entries({ CalendarDate, TimeOfDay, TypedEvery, TypedWeekday, Zone, FileName }).map(
      ([name, schema]) => [name, (typed) => schema.safeParse(typed)],
    ),
  ),
};
const MAY_REFUSE = { listenAddress, publicUrl, readLink, readHost, seconds, gibibytes };

/** A reason is a sentence of ours. Anything else is a bug's own error. */
function fuzz(parse, mayRefuse) {
  const holds = (typed) => {
    try {
      return parse(typed) !== undefined;
    } catch (error) {
      if (
        mayRefuse &&
        ['Error', 'InvalidArgumentError'].includes(error.name) &&
        !error.code?.startsWith('ERR_')
      )
        return true;
      throw error;
    }
  };
  return fc.check(fc.property(text, holds), { seed: 8, numRuns: Number(process.env.FUZZ ?? 1500) })
    .counterexample;
}

it.each(Object.entries(NEVER_REFUSE))('%s gives a value', (_, parse) =>
  expect(fuzz(parse, false)).toBeNull(),
);
it.each(Object.entries(MAY_REFUSE))('%s gives a value or a reason', (_, parse) =>
  expect(fuzz(parse, true)).toBeNull(),
);
it("finds a parser that lets a library's error through", () =>
  expect(fuzz(decodeURIComponent, true)).not.toBeNull());
