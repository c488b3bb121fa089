import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

/** Stands where a list would, and says what will appear there. */
export function Empty({ Icon, title, children }: { Icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <div className="vacant">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}
