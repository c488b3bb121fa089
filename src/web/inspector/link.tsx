import './link.css';
import { Workflow } from 'lucide-react';
import { Link } from 'wouter';
import { inspectorPath } from './address.ts';

/** Opens an actor's state chart. With `of` it is an icon alone, which that name tells from the others. */
export function ChartLink({ actor, of }: { actor: string; of?: string }) {
  const label = of && `State chart of ${of}`;
  return (
    <Link
      href={inspectorPath(actor)}
      className={`chart-link ${label ? 'icon-button' : 'button quiet'}`}
      aria-label={label}
      title={label}
    >
      <Workflow /> {!label && 'State chart'}
    </Link>
  );
}
