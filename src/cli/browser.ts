/** The link is printed in any case, so a computer with no browser loses nothing. */
export async function openBrowser(link: string): Promise<void> {
  const { default: open } = await import('open');
  await open(link).then(
    (browser) => browser.on('error', () => {}),
    () => {},
  );
}
