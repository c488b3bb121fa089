import type { ReactNode } from 'react';
import logo from './logo.svg';

/** A page of its own, for when there is no channel to show. */
export function Splash({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="splash">
      <img src={logo} alt="" width={44} height={44} />
      <h1>{title}</h1>
      {children}
    </main>
  );
}
