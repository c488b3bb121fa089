import { z } from 'zod';

/** Also found in a link that was copied from Slack. The digit tells an ID from a name. */
const slackId = (letters: string, advice: string) => {
  const id = `[${letters}](?=[A-Z]*\\d)[A-Z\\d]{8,20}`;
  const inLink = new RegExp(`^https://[^/]+/(?:archives|team|client/\\w+)/(${id})\\b`);
  return z
    .string()
    .trim()
    .overwrite((text) => inLink.exec(text)?.[1] ?? text.toUpperCase())
    .regex(new RegExp(`^${id}$`), advice);
};

export const SlackChannelId = slackId(
  'CG',
  "Give the Slack channel's link, or its ID, such as C0123456789. Its menu has Copy link.",
);
export const SlackUserId = slackId(
  'UW',
  'Give a Slack member ID, such as U0123456789. The menu of a profile has Copy member ID.',
);

const next = z.string().nullable().describe('What has to happen before it is in force');

export const SlackLink = z.object({
  channel: z.string(),
  slackChannel: z.string(),
  by: z.string().describe('The admin whose access to that Slack channel it rests on'),
  state: z.enum(['pending', 'linked', 'lapsed']),
  since: z.string(),
  next,
});
export type SlackLink = z.infer<typeof SlackLink>;

export const SlackPerson = z.object({
  handle: z.string(),
  slackUser: z.string(),
  state: z.enum(['pending', 'mapped']),
  channels: z.array(z.string()).describe('Those that the person is in'),
  next,
});
export type SlackPerson = z.infer<typeof SlackPerson>;

export const SlackSettings = z.object({
  links: z.array(SlackLink),
  people: z.array(SlackPerson),
  url: z.string().describe('Where people reach this hub, for links to cards'),
  position: z.int(),
});
export type SlackSettings = z.infer<typeof SlackSettings>;
