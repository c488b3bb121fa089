/** What the script can do. Each act takes a moment, so that a person can follow it. */
export interface Stage {
  think(text: string): Promise<void>;
  /** Shows the plan, with its first `done` steps completed. */
  plan(steps: readonly string[], done: number): Promise<void>;
  milestone(text: string): Promise<void>;
  /** Calls one of Muster's tools. Rejects if that refuses. */
  call(tool: string, input: Record<string, string>): Promise<void>;
  pause(milliseconds: number): Promise<void>;
  edit(title: string, change: () => Promise<void>): Promise<void>;
  run(command: string, ...args: string[]): Promise<{ failed: boolean; output: string }>;
}

export async function commit(stage: Stage, file: string, subject: string) {
  // An ignore rule must not leave the commit empty.
  succeed(await stage.run('git', 'add', '--force', file), `Could not add ${file}`);
  succeed(await stage.run('git', 'commit', '-m', subject, file), 'Could not commit');
}

export function succeed({ failed, output }: { failed: boolean; output: string }, problem: string) {
  if (failed) throw new Error(`${problem}: ${output.slice(-1000)}`);
}
