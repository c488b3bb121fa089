/** The sample project, and the one change that makes its test pass. */
export const SAMPLE = {
  name: 'muster-sample',
  file: 'total.js',
  fault: 'sum + item.price',
  fix: 'sum + item.price * item.quantity',
};

/** The project's check command. */
export const SAMPLE_CHECK = 'node --test && node check-readme.js';

export const EXAMPLE = 'total([{ price: 250, quantity: 3 }])';

/** The README's section on that call. */
export const exampleText = (cents: string): string =>
  `\n## Example\n\n\`\`\`js\n${EXAMPLE}; // ${cents}\n\`\`\`\n`;

export const SAMPLE_FILES = {
  'package.json': `${JSON.stringify({ name: SAMPLE.name, private: true, type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'README.md': '# Sample\n\nA small project for trying Muster. One of its tests fails: run `npm test`.\n',
  [SAMPLE.file]: `/** What a basket costs, in cents. */
export function total(items) {
  return items.reduce((sum, item) => ${SAMPLE.fault}, 0);
}
`,
  'check-readme.js': `// Each example in the README has to give what it says.
import { readFileSync } from 'node:fs';
import { total } from './${SAMPLE.file}';

for (const [index, line] of readFileSync('README.md', 'utf8').split('\\n').entries()) {
  const [, call, says] = /^(total\\(.*\\)); \\/\\/ (\\d+)$/.exec(line) ?? [];
  const gives = call && String(new Function('total', \`return \${call}\`)(total));
  if (gives === says) continue;
  console.error(\`README.md:\${index + 1}: the example says \${says}, but gives \${gives}\`);
  process.exitCode = 1;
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
