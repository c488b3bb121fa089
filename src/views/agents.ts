// Agents and what is wanted of them. Every heartbeat and step asks for these, so all of them are kept in memory too.

import type { Sqlite } from '../system/sqlite.ts';
import type { Assignment, Reassignment } from './assignments.ts';

export interface AgentRow {
  id: string;
  account: string;
  name: string;
  /** The run of its node that is online. */
  boot: string | null;
  device: string;
  duplicated: number;
  /** What the hub wants of it has not changed since this position. */
  touched: number;
}

export function createAgents(database: Sqlite, openedAt: number) {
  const agents = new Map<string, AgentRow>();
  const byActor = new Map<string, Assignment[]>();
  /** For each agent, the kind of its assignment by actor. */
  const byAgent = new Map<string, Map<string, Assignment['kind']>>();
  const running = new Map<string, { actor: string; agent: string; epoch: number; term: number }>();

  function remember(actor: string, assignments: Assignment[]): void {
    for (const { agent } of byActor.get(actor) ?? []) byAgent.get(agent)?.delete(actor);
    running.delete(actor);
    for (const { agent, kind, running: lease } of assignments) {
      byAgent.set(agent, (byAgent.get(agent) ?? new Map<string, Assignment['kind']>()).set(actor, kind));
      if (lease) running.set(actor, { actor, agent, ...lease });
    }
    if (assignments.length > 0) byActor.set(actor, assignments);
    else byActor.delete(actor);
  }

  for (const row of database.all<AgentRow>('SELECT *, ? touched FROM agents', openedAt))
    agents.set(row.id, row);
  for (const { actor, list } of database.all<{ actor: string; list: string }>('SELECT * FROM assignments'))
    remember(actor, JSON.parse(list) as Assignment[]);

  const assignmentsOf = (agent: string) =>
    Array.from(byAgent.get(agent) ?? [], ([actor, kind]) => ({ actor, kind }));

  return {
    assignmentsOf,

    /** The slots that its leases and first offers stand for, apart from this actor's. A watch takes none. */
    claimsOn(agent: string, apartFrom: string): number {
      let count = 0;
      for (const [actor, kind] of byAgent.get(agent) ?? [])
        if ((kind === 'lease' || kind === 'offer') && actor !== apartFrom && !actor.startsWith('watch.'))
          count++;
      return count;
    },

    put(row: AgentRow): void {
      const { id, account, name, boot, device, duplicated } = row;
      database.run(
        'REPLACE INTO agents VALUES (?, ?, ?, ?, ?, ?)',
        id,
        account,
        name,
        boot,
        device,
        duplicated,
      );
      agents.set(id, row);
    },

    /** Replaces an actor's assignments, and gives what has changed for whom, and whether a lease is among that. */
    assign(
      actor: string,
      assignments: Assignment[],
      position: number,
    ): { changed: Reassignment[]; leases: boolean } {
      const stale = new Map(byActor.get(actor)?.map((each) => [each.agent, each]));
      const changed: Reassignment[] = assignments.filter(
        ({ agent, digest }) => stale.get(agent)?.digest !== digest,
      );
      for (const { agent } of assignments) stale.delete(agent);
      const leases = [...changed, ...stale.values()].some(({ kind }) => kind === 'lease');
      for (const agent of stale.keys()) changed.push({ agent, kind: 'none' });
      if (changed.length === 0) return { changed, leases };

      if (assignments.length === 0) database.run('DELETE FROM assignments WHERE actor = ?', actor);
      else database.run('REPLACE INTO assignments VALUES (?, ?)', actor, JSON.stringify(assignments));
      remember(actor, assignments);
      for (const { agent } of changed) {
        const row = agents.get(agent);
        if (row) agents.set(agent, { ...row, touched: position });
      }
      return { changed, leases };
    },

    queries: {
      agent: (id: string) => agents.get(id),
      agentNamed: (account: string, name: string) =>
        agents.get(
          database.get<{ id: string }>('SELECT id FROM agents WHERE account = ? AND name = ?', account, name)
            ?.id ?? '',
        ),
      agents: () =>
        database
          .all<{ id: string }>('SELECT id FROM agents ORDER BY account, name')
          .flatMap(({ id }) => agents.get(id) ?? []),
      onlineAgents: () =>
        [...agents.values()].filter((row): row is AgentRow & { boot: string } => row.boot !== null),
      leasesOf: (agent: string) =>
        assignmentsOf(agent).flatMap(({ actor, kind }) => (kind === 'lease' ? actor : [])),
      runningLeases: () => [...running.values()],
    },
  };
}

export type Agents = ReturnType<typeof createAgents>;
