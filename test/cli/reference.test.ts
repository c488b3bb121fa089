import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { CHANNEL_KEYS, NODE_KEYS } from '../../src/cli/keys.ts';
import { createProgram } from '../../src/cli/program.ts';

const page = readFileSync(new URL('../../docs/cli.md', import.meta.url), 'utf8');

const everyCommand = (command) => [command, ...command.commands.flatMap(everyCommand)];
const leavesOf = (program) => everyCommand(program).filter((command) => command._actionHandler);
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());

function synopsis(command): string {
  const operands = command.registeredArguments.map((argument) => {
    if (argument.variadic) return `-- ${argument.name()}…`;
    return argument.required ? argument.name() : `[${argument.name()}]`;
  });
  const options = command.options.map(({ flags }) => `[${flags.replace(/^-\w, |[<>]/g, '')}]`);
  const last = operands.at(-1)?.startsWith('-- ') ? operands.splice(-1) : [];
  return [pathOf(command), ...operands, ...options, ...last].join(' ');
}

function examplesOf(command): string[] {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help.split('\nExamples:\n')[1]?.trim().split(/\n\s*/) ?? [];
}

describe('the reference', () => {
  it('has each command with its arguments and options, and no other', () => {
    const documented = [...page.matchAll(/^\| `(muster [^`]+)` \|/gm)].map(([, text]) => text);
    expect(documented.toSorted()).toEqual(leavesOf(createProgram()).map(synopsis).toSorted());
  });

  it('has the global options', () => {
    for (const { flags } of createProgram().options)
      expect(page).toContain(`| \`${flags.replace(/[<>]/g, '')}\` |`);
  });

  it.each([
    ['node', NODE_KEYS],
    ['channel', CHANNEL_KEYS],
  ])('has each %s key, and no other', (kind, keys) => {
    const rows = page.split(`| ${kind} key |`)[1].split('\n\n')[0];
    expect([...rows.matchAll(/^\| `([^`]+)`/gm)].map(([, key]) => key)).toEqual(Object.keys(keys));
  });
});

describe('help', () => {
  it.each(everyCommand(createProgram()).map((command) => [pathOf(command), examplesOf(command)]))(
    'of `%s` has examples that it accepts',
    (path, examples) => {
      expect(examples).not.toEqual([]);
      for (const example of examples.filter((text) => !text.endsWith('--help'))) {
        const words = [...example.split(/ [<|] /)[0].matchAll(/"([^"]*)"|'([^']*)'|\S+/g)];
        const program = createProgram();
        let ran = '';
        for (const leaf of leavesOf(program)) leaf.action(() => void (ran = pathOf(leaf)));
        program.parse(
          words.slice(1).map(([word, double, single]) => double ?? single ?? word),
          { from: 'user' },
        );
        expect(`${ran} `.startsWith(`${path} `), example).toBe(true);
      }
    },
  );
});
