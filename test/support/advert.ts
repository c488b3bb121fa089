/** What a plain node says of itself. */
export const advertOf = (displayName: string) => ({
  displayName,
  serves: ['general'],
  folders: {},
  profiles: ['claude'],
  tools: [],
  slots: 2,
  merges: false,
  targets: [],
  unable: null,
});
