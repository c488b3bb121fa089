import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import manifest from '../../../package.json' with { type: 'json' };
import { SECOND } from '../../protocol/limits.ts';
import type { Views } from '../../views/views.ts';
import type { Health } from './health.ts';

/** A letter or timer that has waited this long is not merely on its way. */
const OVERDUE = 5 * SECOND;
const buckets = [0.005, 0.025, 0.1, 0.5, 2.5, 10];

/** Every label's values come from the code: none is a name, an id or a path. Gauges are read only at a scrape. */
export function createMetrics(views: Views, health: Health, openFeeds: () => number) {
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string, read: () => number | Promise<number>) =>
    new Gauge({
      name,
      help,
      registers,
      async collect() {
        this.set(await read());
      },
    });
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ name, help, labelNames, registers });
  const histogram = (name: string, help: string, ...labelNames: string[]) =>
    new Histogram({ name, help, labelNames, buckets, registers });

  new Gauge({ name: 'muster_build_info', help: "This hub's version.", labelNames: ['version'], registers })
    .labels(manifest.version)
    .set(1);
  gauge('muster_ready', '1 while /readyz says ready.', async () => Number((await health.ask()) === 'ready'));
  gauge('muster_views_position', 'The last record of the log that this hub has read.', views.position);
  gauge('muster_agents_online', 'Agents that are online.', () => views.onlineAgents().length);
  gauge('muster_leases_running', 'Work that agents hold.', () => views.runningLeases().length);
  gauge(
    'muster_records_overdue',
    'Records whose letters are 5 s late, up to 500.',
    () => views.unsent(Date.now() - OVERDUE).length,
  );
  gauge(
    'muster_timers_overdue',
    'Timers that are 5 s late, up to 500.',
    () => views.timersDue(Date.now() - OVERDUE).length,
  );
  gauge('muster_letters_parked', 'Letters whose step threw, up to 100.', () => views.parked().length);
  gauge('muster_feeds_open', 'Live feeds on this hub.', openFeeds);

  // The library's own set would wake an idle hub a hundred times a second.
  gauge('process_start_time_seconds', 'When the process started.', () => performance.timeOrigin / SECOND);
  gauge('process_resident_memory_bytes', 'Resident memory.', () => process.memoryUsage.rss());
  new Counter({
    name: 'process_cpu_seconds_total',
    help: 'User and system CPU time.',
    registers,
    collect() {
      const { user, system } = process.cpuUsage();
      this.reset();
      this.inc((user + system) / 1e6);
    },
  });

  return {
    registry,
    requests: counter('muster_http_requests_total', 'Requests answered.', 'method', 'route', 'status'),
    requestTime: histogram('muster_http_request_seconds', 'Time until an answer begins.', 'route'),
    letters: counter('muster_letters_total', 'Letters that this hub handled.', 'outcome'),
    letterTime: histogram('muster_letter_seconds', 'Time to step an actor and store the step.'),
    nodeCalls: counter('muster_node_calls_total', 'Calls of nodes that this hub handled.', 'verb', 'outcome'),
    changes: counter(
      'muster_state_changes_total',
      'States that this hub moved actors into.',
      'kind',
      'state',
    ),
    busLosses: counter('muster_bus_disconnects_total', 'Times that this hub lost its NATS server.'),
  };
}

export type Metrics = ReturnType<typeof createMetrics>;
