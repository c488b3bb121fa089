// What a page does with an attachment's bytes. They become a picture, plain text or a download, and never a page.

import type { Attachment } from '../../protocol/attachment.ts';
import { imageTypeOf } from '../../protocol/images.ts';

const MOST_SHOWN_TEXT = 256 * 1024;

/** A `blob:` address has the page's own origin, so its type is never one that could hold script. */
export const blobOf = (file: Attachment, bytes: ArrayBuffer): Blob =>
  new Blob([bytes], { type: imageTypeOf(file) ?? 'application/octet-stream' });

export const mayBeText = ({ mediaType, size }: Attachment): boolean =>
  mediaType === null && size <= MOST_SHOWN_TEXT;

export function textOf(file: Attachment, bytes: ArrayBuffer): string | null {
  const text = mayBeText(file) ? new TextDecoder().decode(bytes) : null;
  return text?.includes('\0') ? null : text;
}

export function save(name: string, blob: Blob): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
