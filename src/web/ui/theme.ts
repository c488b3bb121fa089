import { createStored } from './stored.ts';

export const THEMES = ['system', 'light', 'dark'] as const;

export const theme = createStored<(typeof THEMES)[number]>('muster.theme', 'system');

export function applyTheme(): void {
  const apply = () => void (document.documentElement.dataset.theme = theme.get());
  apply();
  theme.subscribe(apply);
}
