import { useQuery } from '@tanstack/react-query';
import { Eye, File, X } from 'lucide-react';
import { imageTypeOf } from '../../protocol/images.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { BlobImage } from '../attachments/blob-image.tsx';
import { recall } from '../attachments/stash.ts';
import { size } from '../ui/figures.ts';
import type { DraftFile } from './draft.ts';

/** Why the hub would refuse these files. */
export function objectionTo(files: DraftFile[]): string | null {
  const large = files.find((file) => file.size > LIMITS.attachmentBytes);
  if (large) return `${large.name} is over the limit of ${size(LIMITS.attachmentBytes)} for an attachment.`;
  return files.length > LIMITS.attachments
    ? `A message has at most ${LIMITS.attachments} attachments.`
    : null;
}

export function DraftFiles({
  files,
  onChange,
}: {
  files: DraftFile[];
  onChange: (files: DraftFile[]) => void;
}) {
  return (
    <ul className="attachments" aria-label="Files to send">
      {files.map((file) => (
        <li key={file.key} className="tile">
          <Thumbnail file={file} />
          <span>
            <bdi className="clip">{file.name}</bdi>
            <small data-tone={file.viewOnce ? 'busy' : undefined}>
              {file.viewOnce ? 'View once, and never by an agent' : size(file.size)}
            </small>
          </span>
          <button
            type="button"
            className="icon-button"
            aria-label={`View once: ${file.name}`}
            aria-pressed={file.viewOnce}
            title="View once"
            onClick={() => onChange(files.with(files.indexOf(file), { ...file, viewOnce: !file.viewOnce }))}
          >
            <Eye />
          </button>
          <button
            type="button"
            className="icon-button"
            aria-label={`Remove ${file.name}`}
            title="Remove"
            onClick={() => onChange(files.filter((each) => each !== file))}
          >
            <X />
          </button>
        </li>
      ))}
    </ul>
  );
}

function Thumbnail({ file: { key } }: { file: DraftFile }) {
  const { data: blob } = useQuery({
    queryKey: ['draft file', key],
    queryFn: async () => (await recall(key)) ?? null,
    staleTime: 'static',
    gcTime: 0,
    retry: false,
  });
  return blob && imageTypeOf({ mediaType: blob.type }) ? <BlobImage blob={blob} /> : <File />;
}
