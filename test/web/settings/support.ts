import type { Locator, Page } from 'playwright-core';
import { expect } from 'vitest';
import { eventually, expectAccessible, press } from '../../support/browser.ts';

export const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';

export const dialogOf = (page: Page): Locator => page.getByRole('dialog');

export const panelOf = (page: Page, name: string): Locator =>
  page.getByRole('main').getByRole('region', { name, exact: true });

export const rowOf = (within: Page | Locator, name: string): Locator =>
  within.getByRole('group', { name, exact: true });

export const openTab = (page: Page, name: string): Promise<void> =>
  page
    .getByRole('navigation', { name: /^(Settings|Manage channel)$/ })
    .getByRole('link', { name })
    .click();

/** By label. A boolean ticks a box, and a list chooses an option. */
export async function fill(within: Locator, values: Record<string, string | boolean | [string]>) {
  for (const [label, value] of Object.entries(values)) {
    const field = within.getByLabel(label, { exact: true });
    if (typeof value === 'boolean') await field.setChecked(value);
    else await (typeof value === 'string' ? field.fill(value) : field.selectOption(value[0]));
  }
}

/** Fills in the open dialog, and waits until it has been accepted. */
export async function submit(page: Page, values: Parameters<typeof fill>[1], verb: string): Promise<void> {
  await fill(dialogOf(page), values);
  await press(dialogOf(page), verb);
  await eventually(() => dialogOf(page).allInnerTexts()).toEqual([]);
}

export async function flip(page: Page, name: string): Promise<void> {
  const control = page.getByRole('switch', { name, exact: true });
  const wanted = String((await control.getAttribute('aria-checked')) === 'false');
  await control.press('Space');
  await control.and(page.locator(`[aria-checked=${wanted}][aria-busy=false]`)).waitFor();
}

/** The refusal stands beside the field, which has the focus and still holds what was typed. */
export async function expectRefused(within: Locator, label: string, typed: string, cause: string) {
  const state = () =>
    within.getByLabel(label, { exact: true }).evaluate((field) => ({
      value: (field as unknown as { value: string }).value,
      remarks: field.ownerDocument.getElementById(field.getAttribute('aria-describedby')).innerText,
      focused: field.matches('[aria-invalid=true]:focus'),
    }));
  await eventually(state).toEqual({ value: typed, remarks: expect.stringContaining(cause), focused: true });
}

/** No serious finding in either theme, no markup that became an element, and nothing wider than a phone. */
export async function expectSound(page: Page): Promise<void> {
  await expectAccessible(page);
  expect(await page.locator('img[src=x], b:text-is("bold")').count()).toBe(0);
  const wide = page.viewportSize()!;
  await page.setViewportSize({ width: 360, height: 720 });
  const overflowing = await page.evaluate(`[...document.querySelectorAll('html, .panel, .form-fields')]
    .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent)`);
  expect(overflowing, page.url()).toEqual([]);
  await page.setViewportSize(wide);
}
