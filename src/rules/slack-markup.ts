const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Text that stays text in Slack, where `<!channel>` would ping everyone. */
export const escaped = (text: string): string => text.replace(/[&<>]/g, (sign) => String(ENTITIES[sign]));
