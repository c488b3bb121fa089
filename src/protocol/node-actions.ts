// What the owner can ask of a node from its settings page. The commands that these run judge the rest.

import { z } from 'zod';
import { ChannelName, ProfileName, ProjectTag, TargetName, TaskId } from './ids.ts';
import { TOOL_NAMES } from './tools.ts';

const text = z.string();
const filled = (advice: string) => text.trim().min(1, advice);
/** An empty field is one that was not given. */
const optional = text
  .trim()
  .optional()
  .transform((typed) => typed || undefined);

/** A command as it is typed into a shell, without what only a shell can do. */
const Command = text.transform((typed, context) => {
  const refuse = (message: string) => (context.addIssue({ code: 'custom', message }), z.NEVER);
  const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|(\s+)|(.)/gsu;
  const words: string[] = [];
  let isNew = true;
  for (const [, single, double, escaped, space, plain] of typed.replace(/\\\r?\n/g, '').matchAll(PIECE)) {
    if (/['"]/.test(plain ?? '')) return refuse(`A ${plain} is never closed.`);
    const special = /[|&;<>$`]/.exec(plain ?? '') ?? /[$`]/.exec(double?.replace(/\\./gs, '') ?? '');
    if (special)
      return refuse(`No shell runs this, so ${special[0]} would do nothing. For a shell, write: sh -c '…'`);
    const piece = single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? plain;
    if (piece !== undefined) words.push(`${isNew ? '' : String(words.pop())}${piece}`);
    isNew = space !== undefined;
  }
  return words;
});
const command = (advice: string) => Command.refine(([program]) => Boolean(program?.trim()), advice);

const folder = filled('Give a folder, such as ~/code.').regex(/^[/~]/, 'Start the path with / or ~/.');
const Project = z.strictObject({ channel: ChannelName, tag: ProjectTag }, 'Choose a project.');
const allowance = z.strictObject({
  project: Project,
  kind: z.enum(['host', 'env', 'file', 'mcp']),
  what: filled('Say what to allow.'),
});
const named = z.strictObject({ name: text });
const switched = z.strictObject({ name: text, on: z.boolean() });

export const ACTIONS = {
  /** By the keys of `muster node set`. All are changed, or none. */
  set: z.record(text, text),
  answer: z.strictObject({ task: TaskId, yes: z.boolean() }),
  serve: z.strictObject({ channel: ChannelName, on: z.boolean() }),
  addEngine: z.strictObject({ name: ProfileName, command: command('Give the command that starts it.') }),
  removeEngine: named,
  exposeSignIn: switched,
  addProfile: z.strictObject({
    name: ProfileName,
    engine: ProfileName,
    model: optional,
    effort: optional,
    key: optional,
    url: optional,
    api: optional.pipe(z.enum(['anthropic', 'openai', 'google']).optional()),
  }),
  removeProfile: named,
  switchProfile: switched,
  setKey: z.strictObject({
    name: text,
    value: text.refine((value) => value.trim() !== '', 'The key is empty.'),
    file: z.boolean(),
  }),
  removeKey: named,
  grant: z
    .strictObject({ folder, channels: z.array(ChannelName), readOnly: z.boolean() })
    .refine(({ channels, readOnly }) => readOnly || channels.length > 0, {
      path: ['channels'],
      error: 'Tick at least one channel that this computer serves.',
    }),
  revoke: z.strictObject({ folder, channels: z.array(ChannelName) }),
  map: z.strictObject({ from: filled('Give the path or URL as the project names it.'), folder }),
  unmap: z.strictObject({ from: text }),
  clone: z.strictObject({ url: text, on: z.boolean() }),
  allow: allowance,
  disallow: allowance,
  addServer: z.strictObject({ name: text, url: optional, command: Command, secrets: z.array(text) }),
  removeServer: named,
  lookForTools: z.strictObject({}),
  switchTool: z.strictObject({ name: z.enum(TOOL_NAMES), on: z.boolean(), project: Project.optional() }),
  addTarget: z.strictObject({
    project: Project,
    name: TargetName,
    command: command('Give the command that deploys.'),
    secrets: z.array(text),
    branch: optional,
  }),
  removeTarget: z.strictObject({ project: Project, name: text }),
};

/** These change nothing, and give a report. */
export const EXAMINATIONS = { doctor: z.strictObject({}), testProject: Project };

export type ExaminationName = keyof typeof EXAMINATIONS;
export type ExaminationInput<Name extends ExaminationName> = z.infer<(typeof EXAMINATIONS)[Name]>;

export type ActionName = keyof typeof ACTIONS;
export type ActionInput<Name extends ActionName> = z.input<(typeof ACTIONS)[Name]>;
export type ParsedAction<Name extends ActionName> = z.output<(typeof ACTIONS)[Name]>;
