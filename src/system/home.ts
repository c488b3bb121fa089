import path from 'node:path';
import envPaths from 'env-paths';

/** Where one installation keeps each thing. */
export function homeAt(dir = process.env.MUSTER_HOME || envPaths('muster', { suffix: '' }).data) {
  const root = path.resolve(dir);
  const inside = (...names: string[]) => path.join(root, ...names);
  return {
    root,
    signIn: inside('sign-in.json'),
    samples: inside('samples'),
    hub: {
      lock: inside('hub', 'lock'),
      keys: inside('hub', 'keys.json'),
      certificate: inside('hub', 'certificate.json'),
      cluster: inside('hub', 'cluster.json'),
      metricsToken: inside('hub', 'metrics-token'),
      served: inside('hub', 'served.json'),
      bus: inside('hub', 'bus'),
      views: inside('hub', 'views.db'),
      log: inside('hub', 'hub.log'),
    },
    slack: {
      lock: inside('slack', 'lock'),
      keys: inside('slack', 'keys.json'),
      state: inside('slack', 'state.db'),
    },
    node: {
      lock: inside('node', 'lock'),
      settings: inside('node', 'settings.json'),
      keys: inside('node', 'keys.json'),
      status: inside('node', 'status.json'),
      statusWanted: inside('node', 'status.wanted'),
      page: inside('node', 'page'),
      transcripts: inside('node', 'transcripts'),
      activity: inside('node', 'activity.log'),
      spent: inside('node', 'spent.json'),
      withdrawals: inside('node', 'withdrawals.json'),
      sessions: inside('node', 'sessions'),
      workspaces: inside('node', 'workspaces'),
      forges: inside('node', 'forges'),
      scratch: inside('node', 'scratch'),
    },
  };
}

export type Home = ReturnType<typeof homeAt>;
