import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChartColumn } from 'lucide-react';
import { useState } from 'react';
import type { Channel } from '../../protocol/resources.ts';
import { BUDGET_USAGE, readBudget } from '../../rules/spending.ts';
import { type Grouping, totalOf, usageBy, type UsageTotal } from '../../rules/usage.ts';
import { Beside, Options, Text } from '../forms/fields.tsx';
import { InlineForm } from '../forms/form.tsx';
import { Chip, Empty, Facts, Panel, Row } from '../forms/panel.tsx';
import { FieldProblems, useForm } from '../forms/use-form.ts';
import { useSession } from '../session/session.tsx';
import { cost, counted } from '../ui/figures.ts';
import { Problem } from '../ui/problem.tsx';
import { Segments } from '../ui/segments.tsx';
import { useHub } from './use-hub.ts';

const GROUPS = [
  ['day', 'Day'],
  ['project', 'Project'],
  ['agent', 'Agent'],
] as const;
const PERIODS = [7, 30, 90, 365].map((days) => ({ value: String(days), label: `Last ${days} days` }));

export const Spending = ({ channel }: { channel: Channel }) => (
  <>
    <Budgets channel={channel} />
    <Usage channel={channel.name} />
  </>
);

function Budgets({ channel: { name, role, budget, taskCap } }: { channel: Channel }) {
  const hub = useHub(name);
  const form = useForm(
    `${name} budgets`,
    { budget: budget ?? '', taskCap: taskCap ?? '' },
    async (_, changed) => {
      const [unreadable] = Object.entries(changed).find(([, typed]) => readBudget(typed) === undefined) ?? [];
      if (unreadable) throw new FieldProblems(BUDGET_USAGE, { [unreadable]: BUDGET_USAGE });
      await hub('setChannel', { channel: name, ...changed });
    },
  );
  return (
    <Panel title="Budgets" about="In dollars or in tokens, such as `5usd` or `2000000tokens`.">
      {budget !== null && <Today channel={name} budget={budget} />}
      {role === 'admin' ? (
        <InlineForm form={form}>
          <Beside>
            <Text
              label="For a day"
              placeholder="No limit"
              hint="Past it, new tasks are refused until midnight in UTC."
              {...form.field('budget')}
            />
            <Text
              label="For one task"
              placeholder="No limit"
              hint="Past it, the task stops and needs a person."
              {...form.field('taskCap')}
            />
          </Beside>
        </InlineForm>
      ) : (
        <div className="panel-row">
          <Facts
            rows={[
              ['For a day', budget ?? 'No limit'],
              ['For one task', taskCap ?? 'No limit'],
            ]}
          />
        </div>
      )}
    </Panel>
  );
}

const tokensOf = ({ inputTokens, outputTokens }: UsageTotal) => inputTokens + outputTokens;

function useUsage(channel: string, days: number) {
  const { client } = useSession();
  return useQuery({
    queryKey: ['tasks', 'usage', channel, days],
    queryFn: ({ signal }) => client.call('usage', { channel, days }, signal),
    placeholderData: keepPreviousData,
  });
}

function Today({ channel, budget }: { channel: string; budget: string }) {
  const { data: rows } = useUsage(channel, 1);
  if (!rows) return null;
  const total = totalOf('Today', rows);
  const inTokens = budget.endsWith('tokens');
  const [used, limit] = [inTokens ? tokensOf(total) : total.budgetUsd, parseFloat(budget)];
  const show = (amount: number) => (inTokens ? counted(amount, 'token') : cost(amount));
  return (
    <Row
      title={`Today: ${show(used)} of ${show(limit)}`}
      badges={used >= limit && <Chip tone="bad">Used up</Chip>}
      controls={<meter className="manage-bar" aria-label="Today’s budget" max={limit} value={used} />}
    />
  );
}

function Usage({ channel }: { channel: string }) {
  const [grouping, setGrouping] = useState<Grouping>('day');
  const [days, setDays] = useState('30');
  const { data: rows, error } = useUsage(channel, Number(days));
  const groups = usageBy(grouping, rows ?? []);
  const most = Math.max(1, ...groups.map(tokensOf));
  const line = (total: UsageTotal, withBar: boolean) => (
    <tr key={total.name}>
      <th scope="row">{total.name}</th>
      <td>
        {withBar && (
          <meter
            className="manage-bar"
            aria-label={`Tokens of ${total.name}`}
            max={most}
            value={tokensOf(total)}
          />
        )}
      </td>
      <td title={`${total.inputTokens} in, ${total.outputTokens} out`}>
        {counted(tokensOf(total), 'token')}
      </td>
      <td title={`A budget counts ${cost(total.budgetUsd)}`}>{cost(total.costUsd)}</td>
    </tr>
  );
  return (
    <Panel title="Usage" about="Cost is what the engines report. Some report only tokens.">
      <div className="manage-filters">
        <Segments options={GROUPS} value={grouping} onChange={setGrouping} />
        <select
          className="text-input control compact"
          aria-label="Period"
          value={days}
          onChange={({ target }) => setDays(target.value)}
        >
          <Options options={PERIODS} />
        </select>
      </div>
      <Problem text={error?.message} />
      {rows?.length === 0 && (
        <Empty
          icon={ChartColumn}
          title="Nothing was spent"
          text="What sessions use appears here as they work."
        />
      )}
      {groups.length > 0 && (
        <table className="manage-usage" aria-label={`Usage by ${grouping}`}>
          <tbody>{groups.map((total) => line(total, true))}</tbody>
          <tfoot>{line(totalOf('In all', groups), false)}</tfoot>
        </table>
      )}
    </Panel>
  );
}
