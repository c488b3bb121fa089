import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Cost } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { SessionSetup } from '../engine.ts';
import { Count } from '../lenient.ts';
import type { Emit } from '../session.ts';

/** Not yet in the stable protocol. The agents that send it count one turn. */
const Reply = z.object({ usage: z.object({ inputTokens: Count, outputTokens: Count }) });

/** Reports what an agent spends. Its cost is a total for the session, so what was reported outlives the process. */
export function trackSpending(setup: SessionSetup, emit: Emit) {
  const file = path.join(setup.stateDir, 'reported-cost');
  let reported = setup.resume && existsSync(file) ? Number(readFileSync(file, 'utf8')) || 0 : 0;
  if (!setup.resume && existsSync(file)) writeFileSync(file, '0');
  return {
    cost({ amount, currency }: Cost) {
      if (currency !== 'USD' || amount < 0 || amount === reported) return;
      // A lower total means that the agent began to count anew.
      const costUsd = amount > reported ? amount - reported : amount;
      reported = amount;
      writeFileSync(file, String(amount));
      emit({ type: 'usage', usage: { inputTokens: 0, outputTokens: 0, costUsd } });
    },
    turnEnded(reply: unknown) {
      const { data } = Reply.safeParse(reply);
      if (data) emit({ type: 'usage', usage: { ...data.usage, costUsd: null } });
    },
  };
}
