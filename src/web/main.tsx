import './ui/tokens.css';
import './ui/base.css';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { arrive } from './session/arrive.ts';
import { applyTheme } from './ui/theme.ts';

applyTheme();
const arrival = await arrive();
createRoot(document.getElementById('app')!).render(<App arrival={arrival} />);
