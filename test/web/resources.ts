// Builders for what the API shows, with only the fields that the page's rules read.
export const agent = (name, fields = {}) => ({
  agent: name,
  account: name.split('/')[0],
  name,
  displayName: name.split('/')[1],
  health: 'online',
  unable: null,
  load: 0,
  slots: 2,
  profiles: ['claude'],
  ...fields,
});

export const project = (tag, fields = {}) => ({
  tag,
  dirs: [`~/code/${tag}`],
  readDirs: [],
  repo: null,
  agents: [],
  ...fields,
});

export const channel = (fields = {}) => ({
  name: 'general',
  enabled: true,
  members: [
    { handle: 'owner', kind: 'person', role: 'admin' },
    { handle: 'build', kind: 'machine', role: 'member' },
    { handle: 'ci', kind: 'machine', role: 'member' },
  ],
  roster: [agent('build/laptop', { profiles: ['claude', 'opus'] }), agent('ci/rack', { health: 'offline' })],
  projects: [project('core'), project('site'), project('ideas', { dirs: [] })],
  ...fields,
});

const ROLES = { '': 'lead', s: 'share', w: 'watch', c: 'watch', d: 'deploy' };

/** `part` is the end of a part's id, such as `w1`, and empty for the lead. */
export const card = (part, state, fields = {}) => ({
  message: `c0123456789abcd${part && `-${part}`}-1`,
  role: ROLES[part.slice(0, 1)],
  state,
  agentName: part ? null : 'build/laptop',
  endedAt: null,
  ...fields,
});

export const task = (state, ...accounts) => {
  const mentions = (accounts.length > 0 ? accounts : ['build']).map((account) => ({ account, name: null }));
  return { state, project: 'core', mentions, addressed: mentions, cards: [card('', state)] };
};
