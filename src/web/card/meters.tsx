import { Timer } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { Card } from '../../protocol/resources.ts';
import { cost, counted, duration } from '../ui/figures.ts';
import { isRunning } from './states.ts';

export function Meters({ card }: { card: Card }) {
  const { startedAt, endedAt, usage } = card;
  const tokens = usage ? usage.inputTokens + usage.outputTokens : 0;
  return (
    <p className="meters" aria-live="off">
      {startedAt && (endedAt || isRunning(card)) && (
        <span title="Running time">
          <Timer />
          {endedAt ? duration(Date.parse(endedAt) - Date.parse(startedAt)) : <Stopwatch since={startedAt} />}
        </span>
      )}
      {usage && tokens > 0 && (
        <span title={`${usage.inputTokens} in, ${usage.outputTokens} out`}>{counted(tokens, 'token')}</span>
      )}
      {usage?.costUsd ? <span title="Cost, as the engine reports it">{cost(usage.costUsd)}</span> : null}
    </p>
  );
}

function Stopwatch({ since }: { since: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const ticks = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(ticks);
  }, []);
  return duration(now - Date.parse(since));
}
