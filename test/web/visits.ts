import type { BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { type Browser, startBrowser } from '../support/browser.ts';
import { startTeam, type Team, until } from '../support/team.ts';

/** Moves within the app, as a link does. */
export const goTo = (page: Page, path: string) =>
  page.evaluate((to) => history.pushState(null, '', to), path);

/** One hub and one Chromium for a file's tests, each of which fails if a page complained. */
export function useVisits(options: Parameters<typeof startTeam>[0]) {
  let usual: Page | undefined;
  const visits = {
    team: undefined as unknown as Team,
    browser: undefined as unknown as Browser,

    link: async (handle?: string, fields = {}): Promise<string> =>
      String(
        (await visits.team.api.call('invite', { handle: handle ?? visits.team.handle, ...fields })).link,
      ),

    /**
     * A signed-in page of a channel: by default `general`, as its admin. Those with no other options are all one
     * tab, since a new browser profile costs more than most tests.
     */
    async open({
      as,
      channel = 'general',
      ...device
    }: { as?: string; channel?: string } & BrowserContextOptions = {}) {
      const isUsual = as === undefined && Object.keys(device).length === 0;
      const page =
        (isUsual && usual) ||
        (await visits.browser.visit(await visits.link(as, { channels: [channel] }), device));
      if (page === usual) await goTo(page, `/c/${channel}`);
      if (isUsual) usual = page;
      await page.getByLabel(`Message #${channel}`).waitFor();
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
  afterEach(async () => expect(await visits.browser.leave(usual)).toEqual([]));
  afterAll(() => Promise.all([visits.browser?.close(), visits.team?.close()]));
  return visits;
}
