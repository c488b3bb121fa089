import type { BrowserContextOptions } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { type Browser, startBrowser } from '../support/browser.ts';
import { startTeam, type Team, until } from '../support/team.ts';

/** One hub and one Chromium for a file's tests, each of which fails if a page complained. */
export function useVisits(options: Parameters<typeof startTeam>[0]) {
  const visits = {
    team: undefined as unknown as Team,
    browser: undefined as unknown as Browser,

    link: async (handle?: string, fields = {}): Promise<string> =>
      String(
        (await visits.team.api.call('invite', { handle: handle ?? visits.team.handle, ...fields })).link,
      ),

    /** A signed-in page of a channel: by default `general`, as its admin. */
    async open({ as, channel, ...device }: { as?: string; channel?: string } & BrowserContextOptions = {}) {
      const link = await visits.link(as, { channels: [channel ?? 'general'] });
      const page = await visits.browser.visit(link, device);
      // Live activity from before the hub has answered the feed's request is never sent.
      await until('the feed', () => visits.browser.follows(page));
      return page;
    },
  };
  beforeAll(async () => {
    await Promise.all([
      startTeam(options).then((team) => (visits.team = team)),
      startBrowser().then((browser) => (visits.browser = browser)),
    ]);
  });
  afterEach(async () => expect(await visits.browser.leave()).toEqual([]));
  afterAll(() => Promise.all([visits.browser?.close(), visits.team?.close()]));
  return visits;
}
