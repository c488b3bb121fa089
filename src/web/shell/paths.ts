export const channelPath = (channel: string): string => `/c/${channel}`;

/** A message's place in its channel's history. Pull requests link to their card in this form too. */
export const messagePath = (channel: string, message: string): string => `${channelPath(channel)}#${message}`;

export const managePath = (channel: string, tab = ''): string =>
  `${channelPath(channel)}/manage${tab && `/${tab}`}`;

/** The message that asked for a task has that task's id, with another first letter. */
export const requestOf = (task: string): string => `m${task.slice(1)}`;

export const searchPath = (query: string, channel = ''): string =>
  `/search?${new URLSearchParams({ q: query, ...(channel && { in: channel }) }).toString()}`;
