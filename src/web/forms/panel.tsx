import './forms.css';
import { Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import { createContext, type ReactNode, useId, useState } from 'react';
import { Problem } from '../ui/problem.tsx';
import { Prose } from '../ui/prose.tsx';

/** A titled box of rows, or a form. */
export function Panel(props: { title: string; about?: string; action?: ReactNode; children: ReactNode }) {
  const { title, about, action, children } = props;
  const id = useId();
  return (
    <section className="panel" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {action && <div className="panel-action">{action}</div>}
        {about && (
          <p>
            <Prose text={about} />
          </p>
        )}
      </header>
      <div className="panel-box">{children}</div>
    </section>
  );
}

/** How a control has its row show why it was refused. */
export const Complaint = createContext<(text: string | null) => void>(() => {});

interface RowProps {
  title: string;
  /** The title is a path, a command or the like. */
  code?: boolean;
  lead?: ReactNode;
  /** Beside the title. */
  badges?: ReactNode;
  detail?: ReactNode;
  controls?: ReactNode;
  children?: ReactNode;
}

export function Row({ title, code, lead, badges, detail, controls, children }: RowProps) {
  const id = useId();
  const [problem, setProblem] = useState<string | null>(null);
  return (
    <Complaint value={setProblem}>
      <fieldset className="panel-row" aria-labelledby={id}>
        <div className="panel-row-main">
          {lead && <span className="panel-row-lead">{lead}</span>}
          <div className="panel-row-text">
            <div className="panel-row-title">
              <bdi id={id}>{code ? <code>{title}</code> : title}</bdi>
              {badges}
            </div>
            {detail && (
              <div className="panel-row-detail">
                {typeof detail === 'string' ? <Prose text={detail} /> : detail}
              </div>
            )}
          </div>
          {controls && <div className="panel-row-controls">{controls}</div>}
        </div>
        <Problem text={problem} />
        {children}
      </fieldset>
    </Complaint>
  );
}

export function Empty(props: { icon: LucideIcon; title: string; text: string; children?: ReactNode }) {
  const { icon: Icon, title, text, children } = props;
  return (
    <div className="panel-empty">
      <Icon />
      <b>{title}</b>
      <p>
        <Prose text={text} />
      </p>
      {children}
    </div>
  );
}

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'idle';

export function Note({ text, tone = 'idle' }: { text: string; tone?: Tone }) {
  return (
    <p className="panel-note" data-tone={tone}>
      {tone === 'idle' ? <Info /> : <TriangleAlert />}
      <span>
        <Prose text={text} />
      </span>
    </p>
  );
}

export const Chip = ({ tone, children }: { tone?: Tone; children: ReactNode }) => (
  <span className="chip" data-tone={tone}>
    {children}
  </span>
);

/** Labels and values, without those that have no value. */
export function Facts({ rows }: { rows: [label: string, value: ReactNode][] }) {
  const known = rows.filter(([, value]) => (Array.isArray(value) ? value.length > 0 : Boolean(value)));
  if (known.length === 0) return null;
  return (
    <dl className="panel-facts">
      {known.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export const codes = (texts: readonly (string | null | undefined)[]): ReactNode[] =>
  [...new Set(texts)].flatMap((text) => (text ? <code key={text}>{text}</code> : []));
