import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ShortName } from '../../src/protocol/ids.ts';
import { nameFrom } from '../../src/rules/names.ts';

it.each([
  ['Mac [office]', 'mac-office'],
  ['The owner’s Café', 'the-owners-cafe'],
  ['工作站', 'computer'],
])('makes of %s the name %s', (text, name) => {
  expect(nameFrom(text, 'computer')).toBe(name);
});

it('always gives a name that can be mentioned, also with a number after it', () => {
  const valid = (text) =>
    ShortName.safeParse(`${nameFrom(text, 'computer')}-999`).success &&
    ShortName.safeParse(nameFrom(text, 'computer')).success;
  expect(fc.check(fc.property(fc.string({ unit: 'binary', maxLength: 80 }), valid), { seed: 1 }).failed).toBe(
    false,
  );
});
