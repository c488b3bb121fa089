import type { Chart } from '../protocol/chart.ts';
import { agentChart } from './agent.ts';
import { channelChart } from './channel.ts';
import { shareChart } from './share.ts';
import { taskChart } from './task.ts';

export const CHARTS: readonly Chart[] = [channelChart, agentChart, taskChart, shareChart];
