import { writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { mirrorsOf } from '../../src/programs/apt.ts';
import { bareComputer } from './support.ts';

it("finds the system's mirror, whatever its address, without any package lists", async () => {
  const sources = [
    'deb http://127.0.0.1/security bookworm-security main',
    'deb http://127.0.0.1/vendor bookworm stable',
    'deb http://127.0.0.1/company-cache bookworm main contrib',
  ];
  writeFileSync(bareComputer().sources, sources.join('\n'));
  expect(await mirrorsOf(['bookworm'])).toEqual(['http://127.0.0.1/company-cache/']);
});
