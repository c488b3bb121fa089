import { CircleCheck, Power, Stethoscope, TriangleAlert } from 'lucide-react';
import { Link } from 'wouter';
import { DUPLICATE_WARNING, NEW_AGENT_WARNING } from '../../protocol/node-page.ts';
import { Switch } from '../forms/controls.tsx';
import { Beside, Text } from '../forms/fields.tsx';
import { InlineForm, Opens } from '../forms/form.tsx';
import { codes, Facts, Panel, Row } from '../forms/panel.tsx';
import { useForm } from '../forms/use-form.ts';
import { Examine } from './examination.tsx';
import { type Obstacle, obstaclesOf } from './standing.ts';
import { useNode } from './use-node.ts';

export function Agent() {
  const { view, act } = useNode();
  const isOn = view.values.enabled === 'on';
  const obstacles = obstaclesOf(view);
  return (
    <>
      <Panel
        title="Status"
        about="You decide all of this here. The hub can change none of it."
        action={<CheckUp />}
      >
        <Row
          title="Take work on this computer"
          lead={<Power />}
          detail="Off means offline, and running work is handed over. Everything can be set up while it is off."
          controls={
            <Switch
              label="Take work on this computer"
              value={isOn}
              onChange={(on) => act('set', { enabled: on ? 'on' : 'off' })}
            />
          }
        />
        {obstacles.map((obstacle) => (
          <ObstacleRow key={obstacle.title + obstacle.text} {...obstacle} />
        ))}
        {view.connected && !view.duplicated && obstacles.length === 0 && (
          <Row
            title="Ready for work"
            lead={
              <span data-tone="good">
                <CircleCheck />
              </span>
            }
            detail={`Mention \`@${view.name}\` in ${view.channels.map(({ name }) => `#${name}`).join(', ')}.`}
          />
        )}
      </Panel>
      <Identity />
      <Limits />
    </>
  );
}

const CheckUp = () => (
  <Opens label="Run a check-up" icon={<Stethoscope />}>
    {(onClose) => (
      <Examine
        title="Would work reach this computer?"
        name="doctor"
        input={{}}
        verdicts={{
          passed: 'Work reaches this computer.',
          failed: 'It would not. Mend the problems, from the top.',
        }}
        onClose={onClose}
      />
    )}
  </Opens>
);

export const ObstacleRow = ({ title, text, tab }: Obstacle) => (
  <Row
    title={title}
    lead={
      <span data-tone="warn">
        <TriangleAlert />
      </span>
    }
    detail={text}
    controls={
      tab && (
        <Link href={`/${tab}`} className="button">
          Go to {tab}
        </Link>
      )
    }
  />
);

function Identity() {
  const { view, act } = useNode();
  const { name = '', 'driver-id': chosen = '' } = view.values;
  const form = useForm('identity', { name, 'driver-id': chosen }, (_, changed) => act('set', changed));
  const driverId = form.field('driver-id');
  const isNewAgent = ![chosen, view.driverId].includes(driverId.value.trim());
  const question = { title: 'Change the driver ID?', text: NEW_AGENT_WARNING.join(' '), yes: 'Change it' };
  return (
    <Panel
      title="Identity"
      about="An agent is one account and one driver ID. Its display name can change freely."
    >
      <div className="panel-row">
        <Facts
          rows={[
            ['Mention', codes([view.name && `@${view.name}`])],
            ['Agent id', codes([view.agent])],
            ['Driver ID in use', codes([view.driverId])],
            ['Hub', view.hub && <a href={view.hub}>{view.hub}</a>],
          ]}
        />
      </div>
      <InlineForm form={form} question={isNewAgent ? question : undefined}>
        <Beside>
          <Text label="Display name" hint="Shown on cards and rosters." {...form.field('name')} />
          <Text
            label="Driver ID"
            code
            hint="Any text, or `auto` for one derived from this computer. A new one makes a new agent."
            {...driverId}
            problem={driverId.problem ?? (view.duplicated ? DUPLICATE_WARNING : undefined)}
          />
        </Beside>
      </InlineForm>
    </Panel>
  );
}

const LIMITS = [
  ['max-tasks', 'Tasks at once', 'Past it, this agent declines.'],
  ['disk-quota', 'Disk quota', 'For workspaces and caches, such as 20G.'],
  ['max-silence', 'Longest silence', 'An engine that is idle this long has crashed.'],
  ['max-session', 'Longest session', 'On one task, such as 4h.'],
  ['budget', 'Daily budget', 'Such as 5usd or 2000000tokens, or off. Past it, no new work is taken.'],
] as const;

function Limits() {
  const { view, act } = useNode();
  const saved = Object.fromEntries(LIMITS.map(([key]) => [key, view.values[key] ?? '']));
  const form = useForm('limits', saved, (_, changed) => act('set', changed as typeof saved));
  return (
    <Panel title="Limits">
      <InlineForm form={form}>
        {[LIMITS.slice(0, 2), LIMITS.slice(2, 4), LIMITS.slice(4)].map((pair) => (
          <Beside key={pair[0]?.[0]}>
            {pair.map(([key, label, hint]) => (
              <Text key={key} label={label} hint={hint} {...form.field(key)} />
            ))}
          </Beside>
        ))}
      </InlineForm>
    </Panel>
  );
}
