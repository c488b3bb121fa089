import type { Page } from 'playwright-core';

/** Waits until the chart lights the state with this path. */
export const lights = (page: Page, path: string) =>
  page.locator(`.state[aria-label="${path}"][aria-current="true"]`).waitFor();

export const momentOf = (page: Page) => page.getByRole('region', { name: 'State', exact: true });
