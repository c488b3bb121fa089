import { expect, it } from 'vitest';
import { SlackChannelId } from '../../src/protocol/slack.ts';

it("tells a Slack channel's ID from its name", () => {
  expect(SlackChannelId.parse('https://app.slack.com/client/T012345678/C012345678')).toBe('C012345678');
  expect(SlackChannelId.safeParse('community').error.message).toContain('Copy link');
});
