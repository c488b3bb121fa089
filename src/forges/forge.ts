import type { Checks, Pull, PullState } from '../protocol/pull.ts';

/** A pull request as the forge has it now. */
export interface PullStatus {
  state: PullState;
  head: string;
  /** The commit on the base that holds it, once it is merged. */
  mergedAs: string | null;
  /** Why it counts as closed, where nobody closed it: its branch was deleted, say. */
  closedBecause: string | null;
}

interface FailedCheck {
  name: string;
  /** The end of its log, or its description where the forge has no log. At most 16 KiB. Never rejects. */
  log(): Promise<string>;
}

/** What people with write access and the project's review bots have said. Never Muster's own comments. */
export interface Feedback {
  /** The same for as long as it exists, and unique within the pull request. */
  id: string;
  author: string;
  text: string;
  /** `path:line`, for a comment on the code. */
  place: string | null;
}

export interface Inspection extends PullStatus {
  /** `pending` also while a required check has not appeared. */
  checks: Checks;
  failed: FailedCheck[];
  /** False also while the forge is still working it out. */
  conflict: boolean;
  /** Oldest first. */
  feedback: Feedback[];
}

export type MergeOutcome =
  /** Also when that very commit had been merged already. */
  | { type: 'merged'; commit: string }
  | { type: 'head-moved' }
  /** It is in the forge's merge queue, which merges it or throws it out. */
  | { type: 'queued' }
  /** The forge asks for a moment. Look again later. */
  | { type: 'not-yet' }
  /** `reason` is worded for the card: the cause, and what to do. */
  | { type: 'refused'; reason: string };

/** One repository on its forge, as this computer's owner. Every effect is safe to repeat after a crash. */
export interface Forge {
  kind: Pull['forge'];
  /** The same text for every spelling of this repository's URL. */
  repository: string;
  /** Rejects unless this computer can use it now. */
  check(): Promise<void>;
  /** Finds the branch's open pull request, or opens one. */
  open(request: { branch: string; base: string; head: string; title: string; body: string }): Promise<Pull>;
  status(pull: Pull): Promise<PullStatus>;
  inspect(pull: Pull, bots: readonly string[]): Promise<Inspection>;
  /** Posts once for each `key`, whoever's login posted it before. Plain git has nowhere to post. */
  comment(pull: Pull, key: string, text: string): Promise<void>;
  /** Approves that commit, once, unless this login is the pull request's author. */
  approve(pull: Pull, commit: string, text: string): Promise<void>;
  /** Merges only while the head is that commit. */
  merge(pull: Pull, commit: string): Promise<MergeOutcome>;
  /** An issue, a pull request or a check's log of this repository, by number, URL or name, as bounded text. */
  read(reference: string): Promise<string>;
}

/** The message is worded for the card, and holds no token. */
export class ForgeError extends Error {
  override name = 'ForgeError';
  /** When to try again, in milliseconds since 1970. Null if a person has to mend something first. */
  readonly retryAt: number | null;

  constructor(message: string, retryAt: number | null, options?: ErrorOptions) {
    super(message, options);
    this.retryAt = retryAt;
  }
}

export const branchDeleted = (branch: string): string =>
  `The branch ${branch} was deleted before it was merged.`;

export const conflictRefusal = ({ branch, base }: Pull): MergeOutcome => ({
  type: 'refused',
  reason: `${branch} conflicts with ${base}. Merge ${base} into it and resolve the conflict.`,
});
