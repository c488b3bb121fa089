// What a node shows on its settings page, which it serves to its own computer alone.

import type { EngineState } from './session.ts';
import type { KnownTool } from './tools.ts';

export const DUPLICATE_WARNING = 'Another computer is using this identity.';

export const NEW_AGENT_WARNING = [
  'A new driver ID makes a new agent, which an admin has to add to each roster.',
  'The old agent stays on its rosters, offline, until an admin removes it.',
];

export interface ProjectName {
  channel: string;
  tag: string;
}

/** It never holds a key's value. Commands are written as for a shell. */
export interface NodeView {
  /** Of two views, the higher is the newer. */
  version: number;
  hub: string | null;
  agent: string | null;
  /** `account/name` */
  name: string | null;
  /** The one in use, chosen or derived. */
  driverId: string;
  duplicated: boolean;
  connected: boolean;
  trouble: string | null;
  sandbox: { holds: true } | { holds: false; cause: string; mend: string };
  warnings: string[];
  /** By the keys of `muster node set`. */
  values: Record<string, string>;
  tasks: string[];
  approvals: {
    task: string;
    channel: string;
    project: string | null;
    requester: string | null;
    text: string;
  }[];
  engines: {
    name: string;
    title: string;
    state: EngineState;
    detail?: string;
    /** Of an ACP agent that the owner added. */
    command?: string;
    /** Of an engine that Muster knows by name. */
    /** Those that a profile's key or server can be for. */
    apis: readonly string[];
    cli?: { efforts?: readonly string[]; exposed: boolean };
  }[];
  profiles: {
    name: string;
    engine: string;
    model?: string;
    effort?: string;
    endpoint?: { api: string; url?: string; key?: string };
    on: boolean;
    own: boolean;
    isDefault: boolean;
    /** Why it cannot be used now, although it is on. */
    obstacle: string | null;
  }[];
  keys: { name: string; place: 'keychain' | 'file'; usedBy: string[] }[];
  /** Those that it serves. `onRoster` is null where the hub has not said. */
  channels: { name: string; onRoster: boolean | null; projects: { tag: string; problem: string | null }[] }[];
  roots: { path: string; channels: string[]; readOnly: boolean }[];
  maps: { from: string; to: string }[];
  clones: string[];
  allowances: (ProjectName & { kind: string; what: string })[];
  mcpServers: { name: string; where: string }[];
  /** Those that have been looked for so far. */
  tools: { name: KnownTool; on: boolean; found: boolean; detail: string }[];
  docker: { projects: ProjectName[]; warning: string };
  targets: (ProjectName & {
    name: string;
    command: string;
    secrets: string[];
    repository: string;
    branch: string;
  })[];
  /** The newest entries, oldest first. */
  activity: { at: string; task: string | null; text: string }[];
}

/** The channels that this computer's accounts are in, with their projects' tags. */
export type Offerable = { name: string; tags: string[] }[];

export interface ActionAnswer {
  view: NodeView;
  /** What the owner should know of the change. */
  notes: string[];
}

export interface Examination {
  passed: boolean;
  findings: {
    /** What it is about, where the text does not say. */
    step?: string;
    state: 'ok' | 'warning' | 'problem';
    text: string;
    mend: string | null;
    /** The end of what a command printed. */
    output?: string;
  }[];
}

/** The body of an answer outside 2xx. `fields` says what is wrong with each field of the input. */
export interface PageProblem {
  error: string;
  fields?: Record<string, string>;
}
