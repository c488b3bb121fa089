import './changes.css';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronRight, GitBranch } from 'lucide-react';
import { useState } from 'react';
import type { Branch } from '../../protocol/report.ts';
import type { Card } from '../../protocol/resources.ts';
import { useSession } from '../session/session.tsx';
import { CopyButton } from '../ui/command.tsx';
import { counted } from '../ui/figures.ts';
import { SCROLLS } from '../ui/keys.ts';
import { Problem } from '../ui/problem.tsx';
import { readPatch } from './patch.ts';
import { type Pull, PullRequest } from './pull-request.tsx';

const SHOWN = { files: 6, lines: 2000 };

interface Props {
  /** The card whose files these are. */
  card: Card;
  pull: Pull | null;
  /** The task, if it has a diff to show. */
  diffOf: string | null;
  onExpand?: () => void;
}

export function Changes({ card, pull, diffOf, onExpand }: Props) {
  const { changedFiles, branch, endedAt, milestones } = card;
  const [open, setOpen] = useState(false);
  const [all, setAll] = useState(false);
  if (changedFiles.length === 0 && !branch && !pull) return null;
  // The hub gives no word of a new diff, but one of these changes with it.
  const version = [endedAt, pull?.head, milestones.at(-1), changedFiles];

  const files = all ? changedFiles : changedFiles.slice(0, SHOWN.files);
  const toggle = () => {
    if (!open) onExpand?.();
    setOpen(!open);
  };
  return (
    <div className="changes">
      {pull && <PullRequest pull={pull} />}
      <header>
        <b>{counted(changedFiles.length, 'file')} changed</b>
        {diffOf && (
          <button type="button" className="button quiet" aria-expanded={open} onClick={toggle}>
            <ChevronRight /> {open ? 'Hide diff' : 'Show diff'}
          </button>
        )}
      </header>
      <ul aria-label="Changed files">
        {files.map(({ path, added, removed }) => (
          <li key={path}>
            <span className="clip" title={path}>
              {path}
            </span>
            <span data-tone="good">+{added}</span>
            <span data-tone="bad">−{removed}</span>
          </li>
        ))}
        {files.length < changedFiles.length && (
          <li>
            <button type="button" className="card-more" onClick={() => setAll(true)}>
              Show {counted(changedFiles.length - files.length, 'more file')}
            </button>
          </li>
        )}
      </ul>
      {open && diffOf && <Diff task={diffOf} version={version} />}
      {branch && !pull && <BranchLine branch={branch} />}
    </div>
  );
}

function BranchLine({ branch: { name, commit, place, location } }: { branch: Branch }) {
  return (
    <footer>
      <GitBranch />
      <div>
        <p>
          <code>{name}</code> <code className="faint">{commit.slice(0, 7)}</code>
        </p>
        <p className="faint">
          {place === 'remote' ? `Pushed to ${location}` : `In ${location} on the agent’s computer`}
        </p>
      </div>
      <CopyButton text={name} />
    </footer>
  );
}

function Diff({ task, version }: { task: string; version: unknown[] }) {
  const { client } = useSession();
  const { data: lines, failureReason } = useQuery({
    queryKey: ['diff', task, version],
    queryFn: async ({ signal }) =>
      readPatch((await client.call('diff', { task }, signal)).diff, SHOWN.lines + 1),
    staleTime: Infinity,
    placeholderData: keepPreviousData,
  });
  return (
    <section className="diff" aria-label="Diff" aria-live="off" {...SCROLLS}>
      <Problem text={failureReason?.message} />
      <pre>
        {lines?.slice(0, SHOWN.lines).map(({ kind, text }, index) => (
          <span key={index} data-kind={kind}>
            {text}
            {'\n'}
          </span>
        )) ?? <span data-kind="hunk">Loading…</span>}
        {lines && lines.length > SHOWN.lines && (
          <span data-kind="file">The diff goes on. All of it: muster task diff {task}</span>
        )}
      </pre>
    </section>
  );
}
