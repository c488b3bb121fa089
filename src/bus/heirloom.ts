// One small secret that a restore leaves on a cluster for all its hubs. It is no part of the log or of a backup's data.

import type { NatsConnection } from '@nats-io/transport-node';
import { openJetStream, whenReady } from './hub-side.ts';
import { addStream, findStream } from './streams.ts';
import { HEIRLOOM_STREAM, HEIRLOOM_SUBJECT } from './subjects.ts';

export async function leaveHeirloom(connection: NatsConnection, value: object): Promise<void> {
  const { client, manager, replicas } = await openJetStream(connection);
  await whenReady(async () => {
    await addStream(manager, HEIRLOOM_STREAM, replicas);
    await client.publish(HEIRLOOM_SUBJECT, JSON.stringify(value));
  });
}

/** Undefined where none was left. */
export async function readHeirloom(connection: NatsConnection): Promise<unknown> {
  const { manager } = await openJetStream(connection);
  return whenReady(async () => {
    if (!(await findStream(manager, HEIRLOOM_STREAM))) return undefined;
    return (await manager.streams.getMessage(HEIRLOOM_STREAM, { last_by_subj: HEIRLOOM_SUBJECT }))?.json();
  });
}
