// The floor's stand-in for a hub: it answers each request once it has stored it.

import { jetstreamManager } from '@nats-io/jetstream';
import { connectAsHub, whenReady } from '../../src/bus/hub-side.ts';
import type { Bus } from '../bus.ts';
import { onOrders } from './orders.ts';

onOrders(async ({ urls, keys }: Bus) => {
  const connection = await connectAsHub(urls, keys);
  const manager = await jetstreamManager(connection, { checkAPI: false, timeout: 3000 });
  await whenReady(() =>
    manager.streams.add({ name: 'FLOOR', subjects: ['write'], num_replicas: urls.length }),
  );
  const stream = manager.jetstream();
  await whenReady(() => stream.publish('write'));
  connection.subscribe('hop', {
    callback: (_, message) => void stream.publish('write', message.data).then(() => message.respond()),
  });
  await connection.flush();
});
