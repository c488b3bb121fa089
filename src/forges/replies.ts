// What GitHub and Gitea answer alike, as far as Muster reads it.

import { z } from 'zod';
import { Commit } from '../protocol/pull.ts';

export const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? '');

/** Gitea writes an empty list as null. */
export const listOf = <T>(item: z.ZodType<T>) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

export const Account = z.object({ login: z.string() });

/** A login, which is empty for an account that was deleted. */
const Author = Account.nullish().transform((account) => account?.login ?? '');

export const Repository = z.object({
  default_branch: z.string(),
  archived: z.boolean().optional(),
  permissions: z.object({ push: z.boolean() }).optional(),
});

export const Permission = z
  .object({ permission: z.string() })
  .transform(({ permission }) => ['write', 'admin', 'owner'].includes(permission));

const Side = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullish() });

export const ListedPull = z.object({
  id: z.number(),
  number: z.int(),
  html_url: z.url({ protocol: /^https?$/ }).max(2048),
  state: z.enum(['open', 'closed']),
  user: Author,
  body: Text,
  head: Side,
  base: Side,
});
export type ListedPull = z.infer<typeof ListedPull>;

export const PullReply = ListedPull.extend({
  head: Side.extend({ sha: Commit }),
  draft: z.boolean().optional(),
  merged: z.boolean(),
  mergeable: z.boolean().nullable(),
  merge_commit_sha: Commit.nullish(),
  /** Gitea's. */
  merge_base: z.string().optional(),
  /** GitHub's. */
  stack: z.object({ position: z.number().optional() }).nullish(),
});
export type PullReply = z.infer<typeof PullReply>;

export const Issue = z.object({
  title: z.string(),
  state: z.string(),
  user: Author,
  body: Text,
  pull_request: z.object({}).nullish(),
});

export const Comment = z.object({ id: z.number(), user: Author, body: Text, created_at: z.string() });
export type Comment = z.infer<typeof Comment>;

export const CodeComment = Comment.extend({
  path: z.string(),
  line: z.number().nullish(),
  pull_request_review_id: z.number().nullish(),
});
export type CodeComment = z.infer<typeof CodeComment>;

export const Review = z.object({
  id: z.number(),
  user: Author,
  body: Text,
  state: z.string(),
  submitted_at: Text,
  /** Gitea's, as is the count. */
  dismissed: z.boolean().optional(),
  comments_count: z.number().optional(),
});
export type Review = z.infer<typeof Review>;

export const CommitStatus = z.object({
  id: z.number(),
  context: z.string(),
  description: Text,
  target_url: Text,
});
