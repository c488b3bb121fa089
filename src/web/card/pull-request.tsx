import {
  CircleCheck,
  CircleDashed,
  CircleX,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
} from 'lucide-react';
import type { Task } from '../../protocol/resources.ts';
import { CopyButton } from '../ui/command.tsx';

export type Pull = NonNullable<Task['pullRequest']>;

/** As long as in the hub's own sentences. */
export const shortCommit = (commit: string): string => commit.slice(0, 8);

const STATES = {
  open: { label: 'Open', tone: 'busy', Icon: GitPullRequest },
  merged: { label: 'Merged', tone: 'good', Icon: GitMerge },
  closed: { label: 'Closed, not merged', tone: 'warn', Icon: GitPullRequestClosed },
};

const CHECKS = {
  none: { label: 'No checks yet', tone: 'idle', Icon: CircleDashed },
  pending: { label: 'Checks running', tone: 'busy', Icon: CircleDashed },
  passed: { label: 'Checks passed', tone: 'good', Icon: CircleCheck },
  failed: { label: 'Checks failed', tone: 'bad', Icon: CircleX },
};

const Chip = ({ label, tone, Icon }: (typeof STATES)['open']) => (
  <span className="chip" data-tone={tone}>
    <Icon /> {label}
  </span>
);

export function PullRequest({ pull }: { pull: Pull }) {
  const { url, number, branch, base, head, state, checks } = pull;
  const name =
    number === null ? `Pull request in ${url.split(/[/:]/).findLast(Boolean)}` : `Pull request #${number}`;
  const showsChecks = checks !== null && (state === 'open' || checks === 'passed' || checks === 'failed');
  return (
    <section className="pull" aria-label="Pull request">
      <div>
        <b title={url}>
          {/* A node reported this address, so it could be any text. */}
          {/^https?:\/\//i.test(url) ? (
            <a href={url} target="_blank" rel="noreferrer">
              {name}
            </a>
          ) : (
            name
          )}
        </b>
        <p className="faint">
          <code>{branch}</code> at <code>{shortCommit(head)}</code> into <code>{base}</code>
        </p>
      </div>
      {showsChecks && <Chip {...CHECKS[checks]} />}
      <Chip {...STATES[state]} />
      <CopyButton text={branch} />
    </section>
  );
}
