// What a page does with an attachment's bytes. They become a picture, plain text or a download, and never a page.
import { useEffect, useState } from 'react';
import { type Attachment, imageTypeOf } from '../../protocol/attachment.ts';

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

/** An address for the blob, good while the component has it. */
export function useObjectUrl(blob: Blob | undefined): string | undefined {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = blob && URL.createObjectURL(blob);
    setUrl(made);
    return () => void (made && URL.revokeObjectURL(made));
  }, [blob]);
  return url;
}
