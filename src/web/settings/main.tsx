import '../ui/tokens.css';
import '../ui/base.css';
import { createRoot } from 'react-dom/client';
import { arrive } from './calls.ts';
import { SettingsPage } from './settings-page.tsx';

const refusal = await arrive();
// A fresh link that is pasted into this tab changes only the part after #.
addEventListener('hashchange', () => location.reload());
createRoot(document.getElementById('app')!).render(<SettingsPage linkRefusal={refusal} />);
