const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const dollars = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });

export const counted = (count: number, noun: string): string =>
  `${compact.format(count)} ${noun}${count === 1 ? '' : 's'}`;

export const cost = (usd: number): string => (usd > 0 && usd < 0.01 ? '<$0.01' : dollars.format(usd));

export function duration(milliseconds: number): string {
  // The browser's clock may be behind the hub's.
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function size(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}

/** The hub counts unread messages up to 100. */
export const badge = (count: number): string => (count > 99 ? '99+' : String(count));
