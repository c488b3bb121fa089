import { CircleAlert } from 'lucide-react';
import { Prose } from './prose.tsx';

export function Problem({ text }: { text: string | null | undefined }) {
  if (!text) return null;
  return (
    <p className="problem" role="alert">
      <CircleAlert />
      <span>
        <Prose text={text} />
      </span>
    </p>
  );
}
