import type { RequestListener } from 'node:http';
import type { Activity, EngineFailure, EngineState, Usage } from '../protocol/session.ts';
import type { ConfinedSpawn } from '../system/confined.ts';

/** A coding CLI on this computer. */
export interface Engine {
  name: string;
  /** What its owner does about a sign-in that was refused. */
  howToSignIn?: string;
  /** Says that it is not installed, which takes no sandbox to see. */
  absence?(): Detection | undefined;
  /** Spends no tokens, and never rejects. */
  detect(place: TrialPlace): Promise<Detection>;
  /** The present values of the sign-in, for masking. */
  secrets?(): string[];
  /**
   * Answers a session's requests under `/model/`, with that prefix removed, adding the sign-in that the
   * session itself never sees.
   */
  serveModel?: RequestListener;
  /** Starts the process at once. A failure to start is the outcome of the first turn. */
  start(setup: SessionSetup): EngineSession;
}

/** A sandbox with no project. */
export interface TrialPlace {
  spawn: ConfinedSpawn;
  /** An empty folder, as seen from inside. */
  home: string;
}

export interface Detection {
  state: EngineState;
  /** What the owner can do about a state other than ready. */
  detail?: string;
}

/** Where an engine looks for its program and its sign-in. */
export interface Owner {
  env: NodeJS.ProcessEnv;
  home: string;
}

export interface SessionSetup {
  spawn: ConfinedSpawn;
  /** The node as seen from inside the sandbox. */
  origin: string;
  /** The working folder as seen from inside. */
  cwd: string;
  /** False for a session with no project, which only talks. */
  hasFiles: boolean;
  /** A folder of this task's own, outside the sandbox, for what a resume needs. It may not exist yet. */
  stateDir: string;
  /** The `id` of an earlier session with the same `stateDir`. */
  resume?: string;
  model?: string;
  effort?: string;
  /** What Muster tells every session: how it is run and which tools it has. */
  guide: string;
  tools: { url: string; token: string; names: readonly string[] };
  /** The owner's MCP servers that this project may use. They take the token of `tools`. */
  servers?: readonly { name: string; url: string }[];
  onEvent: (event: SessionEvent) => void;
}

export type SessionEvent =
  /** The engine has a session that `resume` can name. */
  | { type: 'opened'; id: string }
  /** Thinking and tool use, for those who are looking. Never stored. */
  | { type: 'activity'; activity: Activity }
  /** A step of the engine's own plan was completed. */
  | { type: 'step-done'; text: string }
  /** How many of the engine's tools and commands are running now. */
  | { type: 'commands'; running: number }
  /** The engine took in the input with this id. */
  | { type: 'received'; id: string }
  /** A picture did not reach the model, which has been told so. */
  | { type: 'blind' }
  /** The node could not reach the model. The engine may go on trying for minutes, and says nothing meanwhile. */
  | { type: 'unreachable'; message: string }
  /** Spent since the previous `usage` event. */
  | { type: 'usage'; usage: Usage }
  /** Every input has been answered. `result` is the engine's last message. */
  | { type: 'idle'; result: string }
  /** The session is over and emits nothing more. */
  | { type: 'failed'; failure: EngineFailure };

/** A picture that goes to the model with an input. `data` is base64. */
export interface Image {
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  data: string;
}

export interface Input {
  id: string;
  text: string;
  /** The part of `text` that a person wrote in the channel. The scripted agent repeats only this. */
  written?: string;
  /** The text numbers them in this order, and does not promise that they are shown. */
  images?: readonly Image[];
}

export interface EngineSession {
  /**
   * Hands the engine text: first the brief, then steering. The engine gets inputs in order, as soon as
   * it can without killing a running command. The text calls no slash command and opens no path.
   */
  send(input: Input): void;
  /** Ends the process tree. No event follows. Harmless a second time. */
  close(): Promise<void>;
}
