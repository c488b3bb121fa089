import type { Chart } from '../protocol/chart.ts';
import { agentChart } from './agent.ts';
import { channelChart } from './channel.ts';
import { confirmationChart } from './confirmation.ts';
import { deployChart } from './deploy.ts';
import { scheduleChart } from './schedule.ts';
import { shareChart } from './share.ts';
import { targetChart } from './target.ts';
import { taskChart } from './task.ts';
import { watchChart } from './watch.ts';

export const CHARTS: readonly Chart[] = [
  channelChart,
  agentChart,
  taskChart,
  shareChart,
  watchChart,
  confirmationChart,
  deployChart,
  targetChart,
  scheduleChart,
];
