// The browser for tests, screenshots and the benchmark.

import { chromium } from 'playwright-core';
import which from 'which';

/** This list takes the place of Playwright's own, so it repeats what matters of that. */
const UNWANTED = [
  // Each window would start further pages for its address bar, which cost more than the app does.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'SpareRendererForSitePerProcess',
  // These call on other hosts.
  'AimEnabled',
  'LensOverlay',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PreconnectToSearch',
  // These upset automation.
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'PaintHolding',
];

export function launchChromium(
  executablePath = process.env.MUSTER_TEST_CHROMIUM || which.sync('chromium', { nothrow: true }),
) {
  if (!executablePath)
    throw new Error('This needs Chromium. Install it, or name its program in MUSTER_TEST_CHROMIUM.');
  return chromium.launch({
    executablePath,
    args: ['--disable-gpu', `--disable-features=${UNWANTED.join()}`],
  });
}
