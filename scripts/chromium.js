import which from 'which';

/** The browser for screenshots and the benchmark. */
export function findChromium() {
  const program = process.env.MUSTER_TEST_CHROMIUM || which.sync('chromium', { nothrow: true });
  if (program) return program;
  throw new Error('This needs Chromium. Install it, or name its program in MUSTER_TEST_CHROMIUM.');
}
