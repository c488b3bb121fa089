import type { BrowserContextOptions } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { type Browser, startBrowser } from '../support/browser.ts';
import { startTeam, type Team } from '../support/team.ts';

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
      // The feed starts as the messages appear, and live activity from before it is never sent.
      await page.getByRole('log').waitFor({ state: 'attached' });
      return page;
    },
  };
  beforeAll(async () => {
    visits.team = await startTeam(options);
    visits.browser = await startBrowser();
  });
  afterEach(async () => expect(await visits.browser.leave()).toEqual([]));
  afterAll(() => Promise.all([visits.browser?.close(), visits.team?.close()]));
  return visits;
}
