import { z } from 'zod';
import type { Viewer } from '../accounts/visibility.ts';
import { fetchBytes } from '../bus/blobs.ts';
import { DownloadQuery, UploadQuery } from '../protocol/api.ts';
import { type Attachment, ownerOf } from '../protocol/attachment.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Blob } from '../protocol/prose.ts';
import type { AttachmentRecord } from '../protocol/records.ts';
import { Refusal } from '../protocol/refusal.ts';
import { randomId } from '../system/ids.ts';
import { KEPT } from '../views/chat-rows.ts';
import { attachedTo } from '../views/queries.ts';
import type { Services } from './services.ts';

const tooLarge = (name: string) =>
  new Refusal(
    'too-large',
    `${name} is over the limit of ${LIMITS.attachmentBytes / 1024 ** 2} MiB for an attachment.`,
  );

/** Enough for the formats that are told from their start. */
const SNIFFED_BYTES = 4100;

async function mediaTypeOf(start: Buffer): Promise<string | null> {
  const [{ fileTypeFromBuffer }, { isBinaryFileSync }] = await Promise.all([
    import('file-type'),
    import('isbinaryfile'),
  ]);
  // Text can start like anything else, as "BMI,age" starts like a bitmap.
  if (!isBinaryFileSync(start)) return null;
  const found = await fileTypeFromBuffer(start.subarray(0, SNIFFED_BYTES)).catch(() => undefined);
  return found?.mime ?? null;
}

const described = ({ id, name, mediaType, size, viewOnce }: Attachment): Attachment => ({
  id,
  name,
  mediaType,
  size,
  viewOnce,
});

/** Files beside the messages. No more than a chunk of one is in memory at a time. */
export function createAttachments(services: Services) {
  const { log, chunks, views, coordinator } = services;
  const store = async (record: AttachmentRecord) =>
    coordinator.reach(Number(await log.append(`attachment.${record.id}`, record)));

  async function erase(record: AttachmentRecord): Promise<void> {
    await chunks.purge(ownerOf(record));
    await store({ ...record, blob: 'deleted' });
  }

  async function find(id: string) {
    if (typeof views.attachment(id)?.record.blob !== 'object') await services.catchUp();
    return views.attachment(id);
  }

  async function receive(
    record: AttachmentRecord,
    body: AsyncIterable<Uint8Array>,
  ): Promise<AttachmentRecord> {
    const blob: Blob = { owner: ownerOf(record), chunks: [] };
    let [pieces, size, mediaType]: [Uint8Array[], number, string | null] = [[], 0, null];
    async function stow(): Promise<void> {
      const gathered = Buffer.concat(pieces);
      pieces = [gathered.subarray(LIMITS.chunkBytes)];
      if (blob.chunks.length === 0) mediaType = await mediaTypeOf(gathered);
      blob.chunks.push(await chunks.put(blob.owner, gathered.subarray(0, LIMITS.chunkBytes)));
    }
    for await (const piece of body) {
      if ((size += piece.length) > LIMITS.attachmentBytes) throw tooLarge(record.name);
      pieces.push(piece);
      while (size >= (blob.chunks.length + 1) * LIMITS.chunkBytes) await stow();
    }
    if (size > blob.chunks.length * LIMITS.chunkBytes) await stow();
    return { ...record, size, mediaType, blob };
  }

  /** Uses up this person's one opening. The last of the channel's people takes the bytes with them. */
  async function openOnce(
    record: AttachmentRecord,
    blob: Blob,
    { account: { handle, kind } }: Viewer,
  ): Promise<Buffer> {
    if (kind === 'machine') throw new Refusal('forbidden', 'No agent opens a view-once attachment.');
    // Read first, so that a failure of the bus does not cost the opening.
    const bytes = await fetchBytes(chunks, blob);
    const opened = await log.append(
      `opened.${record.id}.${handle}`,
      { type: 'opened', attachment: record.id, handle },
      0,
    );
    if (opened === 'conflict')
      throw new Refusal('conflict', `${record.name} is view-once, and you have opened it.`);
    await coordinator.reach(opened);
    const { openedBy = [] } =
      attachedTo(views.message(String(views.attachment(record.id)?.message))).find(
        ({ id }) => id === record.id,
      ) ?? {};
    const readers = views
      .members(record.channel)
      .filter((member) => member.kind === 'person' && member.handle !== record.author);
    if (readers.length > 0 && readers.every((reader) => openedBy.includes(reader.handle)))
      await erase(record).catch(() => {});
    return bytes;
  }

  return {
    async upload(
      { channel, name, viewOnce }: z.output<typeof UploadQuery>,
      viewer: Viewer,
      announced: number,
      body: AsyncIterable<Uint8Array>,
    ): Promise<Attachment> {
      viewer.channel(channel);
      if (announced > LIMITS.attachmentBytes) throw tooLarge(name);
      const [id, author, at] = [`f${randomId(14)}`, viewer.account.handle, services.now()];
      const record: AttachmentRecord = {
        type: 'attachment',
        id,
        name,
        mediaType: null,
        size: 0,
        viewOnce,
        channel,
        author,
        at,
        blob: 'arriving',
      };
      // Recorded first, so that what a broken upload leaves is found and deleted.
      await store(record);
      const whole = await receive(record, body);
      await store(whole);
      return described(whole);
    },

    /** Those of a new message. Another's can be named again, unless it is view-once. */
    forMessage: (
      ids: readonly string[],
      { channel, author }: { channel: string; author: string },
    ): Promise<Attachment[]> =>
      Promise.all(
        [...new Set(ids)].map(async (id) => {
          const { record, message } = (await find(id)) ?? {};
          const isFresh =
            message === null && record?.author === author && services.now() - record.at < KEPT.unposted;
          if (
            record?.channel === channel &&
            typeof record.blob === 'object' &&
            (isFresh || (message && !record.viewOnce))
          )
            return described(record);
          throw new Refusal(
            'missing',
            `The attachment ${id} cannot be posted in #${channel}. Upload it again. Nothing was posted.`,
          );
        }),
      ),

    async download(
      { attachment, once }: z.output<typeof DownloadQuery>,
      viewer: Viewer,
    ): Promise<{ record: AttachmentRecord; body: AsyncIterable<Buffer> | Buffer[] }> {
      const { record, message } = (await find(attachment)) ?? {};
      const isVisible =
        record &&
        views.role(viewer.account.handle, record.channel) &&
        (message || (record.author === viewer.account.handle && !record.viewOnce));
      if (!isVisible) throw new Refusal('missing', `There is no attachment ${attachment} in your channels.`);
      const { blob, name, viewOnce } = record;
      if (typeof blob !== 'object')
        throw new Refusal(
          'missing',
          `${name} ${viewOnce ? 'was view-once, and ' : ''}is no longer on the hub.`,
        );
      if (viewOnce && !once)
        throw new Refusal(
          'conflict',
          `${name} is view-once. To use up your one opening, ask for it with once.`,
        );
      async function* pieces({ owner, chunks: hashes }: Blob) {
        for (const hash of hashes) yield await chunks.get(owner, hash);
      }
      return { record, body: viewOnce ? [await openOnce(record, blob, viewer)] : pieces(blob) };
    },

    /** Deletes uploads that were never posted, and view-once attachments whose time is up. */
    async tidy(): Promise<void> {
      if (views.expiredAttachments(services.now()).length > 0) await services.catchUp();
      for (const record of views.expiredAttachments(services.now())) await erase(record);
    },
  };
}
