/** The sample project, and the one change that makes its test pass. */
export const SAMPLE = {
  name: 'muster-sample',
  file: 'total.js',
  fault: 'sum + item.price',
  fix: 'sum + item.price * item.quantity',
};

export const SAMPLE_FILES = {
  'package.json': `${JSON.stringify({ name: SAMPLE.name, private: true, type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'README.md': '# Sample\n\nA small project for trying Muster. One of its tests fails: run `npm test`.\n',
  [SAMPLE.file]: `/** What a basket costs, in cents. */
export function total(items) {
  return items.reduce((sum, item) => ${SAMPLE.fault}, 0);
}
`,
  'total.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from './${SAMPLE.file}';

test('an empty basket costs nothing', () => {
  assert.equal(total([]), 0);
});

test('each item is paid for as often as it is bought', () => {
  assert.equal(total([{ price: 250, quantity: 3 }]), 750);
});
`,
};
