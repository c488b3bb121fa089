import { Command } from 'commander';
import type { Home } from '../system/home.ts';
import type { Key } from './keys.ts';
import { type Line, print, printJson, render, table } from './terminal.ts';

export interface Context {
  home: Home;
  json: boolean;
}

/** What a command has to show. One that prints as it goes gives none. */
export interface Answer {
  /** For `--json`. */
  value: unknown;
  /** For a person. */
  lines: Line[];
  /** Why it exits 1 all the same. */
  failure?: string;
}

/** A failure whose answer is already on standard output. */
export class ShownFailure extends Error {
  override name = 'ShownFailure';
}

export class MusterCommand extends Command {
  override createCommand(name?: string): MusterCommand {
    return new MusterCommand(name);
  }

  /** A Markdown list starts with a dash, and is text all the same: no option has a space in its name. */
  override parseOptions(args: string[]): { operands: string[]; unknown: string[] } {
    const { operands, unknown } = super.parseOptions(args);
    const [first = '', ...others] = unknown;
    if (this.commands.length > 0 || !/^-[^=\s]*\s/.test(first)) return { operands, unknown };
    const rest = this.parseOptions(others);
    return { operands: [...operands, first, ...rest.operands], unknown: rest.unknown };
  }

  keys(keys: Record<string, Key<unknown>>): this {
    const rows = Object.entries(keys).map(([key, { about }]) => [key, about]);
    const lines = () => table(rows, '  ').map((line) => render(line, false));
    return this.addHelpText('after', () => ['\nKeys:', ...lines()].join('\n'));
  }

  examples(...commands: string[]): this {
    return this.addHelpText('after', ['\nExamples:', ...commands.map((line) => `  ${line}`)].join('\n'));
  }

  /** Loads `module` only when the command runs, and calls `name` with the arguments, then the options. */
  runs<Name extends string>(
    module: () => Promise<Record<Name, (context: Context, ...rest: never[]) => Promise<Answer | void>>>,
    name: Name,
  ): this {
    return this.action(async (...rest: unknown[]) => {
      const { home, json = false } = this.optsWithGlobals<{ home?: string; json?: boolean }>();
      const [{ homeAt }, loaded] = await Promise.all([import('../system/home.ts'), module()]);
      const answer = await loaded[name]({ home: homeAt(home), json }, ...(rest as never[]));
      if (!answer) return;
      if (json) printJson(answer.value);
      else print(answer.lines);
      if (answer.failure) throw new ShownFailure(answer.failure);
    });
  }
}
