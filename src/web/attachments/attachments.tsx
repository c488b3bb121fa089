import './attachments.css';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Download, Eye, EyeOff, File, FileText, ImageOff } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { imageTypeOf } from '../../protocol/images.ts';
import type { Message } from '../../protocol/resources.ts';
import { useSession } from '../session/session.tsx';
import { size } from '../ui/figures.ts';
import { Modal } from '../ui/modal.tsx';
import { Problem } from '../ui/problem.tsx';
import { BlobImage } from './blob-image.tsx';
import { blobOf, mayBeText, save, textOf } from './content.ts';

type Attached = Message['attachments'][number];

interface Opened {
  file: Attached;
  blob: Blob;
  text: string | null;
}

export function Attachments({ files, reader }: { files: Attached[]; reader: string }) {
  const { client } = useSession();
  const [shown, setShown] = useState<Opened | null>(null);
  const { mutate, isPending, error } = useMutation({
    async mutationFn(file: Attached) {
      const bytes = await client.download({ attachment: file.id, once: file.viewOnce });
      const opened = { file, blob: blobOf(file, bytes), text: textOf(file, bytes) };
      if (imageTypeOf(file) || opened.text !== null) setShown(opened);
      else save(file.name, opened.blob);
    },
  });
  return (
    <>
      <ul className="attachments" aria-label="Attachments">
        {files.map((file) => (
          <li key={file.id}>
            {imageTypeOf(file) && !file.viewOnce && !file.deleted ? (
              <Picture file={file} onOpen={(blob) => setShown({ file, blob, text: null })} />
            ) : (
              <Tile file={file} reader={reader} onOpen={() => isPending || mutate(file)} />
            )}
          </li>
        ))}
      </ul>
      <Problem text={error?.message} />
      {shown && <Viewer {...shown} onClose={() => setShown(null)} />}
    </>
  );
}

function Tile({ file, reader, onOpen }: { file: Attached; reader: string; onOpen: () => void }) {
  const { name, viewOnce, openedBy, deleted } = file;
  const isSpent = deleted || openedBy.includes(reader);
  const Icon = isSpent ? EyeOff : viewOnce ? Eye : mayBeText(file) ? FileText : File;
  const facts = [
    viewOnce ? 'View once' : size(file.size),
    openedBy.length > 0 && `opened by ${openedBy.map((each) => (each === reader ? 'you' : each)).join(', ')}`,
    deleted && 'no longer on the hub',
  ];
  return (
    <button type="button" className="tile" disabled={isSpent} onClick={onOpen}>
      <Icon />
      <span>
        <bdi className="clip">{name}</bdi>
        <small>{facts.filter(Boolean).join(' · ')}</small>
      </span>
    </button>
  );
}

/** Holds its bytes only while it is near the view. Its height is fixed, so that no text moves when it loads. */
function Picture({ file, onOpen }: { file: Attached; onOpen: (blob: Blob) => void }) {
  const { client } = useSession();
  const frame = useRef<HTMLButtonElement>(null);
  const [near, setNear] = useState(false);
  const [broken, setBroken] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((changes) => setNear(changes.at(-1)?.isIntersecting ?? false), {
      root: frame.current?.closest('.timeline-scroller'),
      rootMargin: '1000px',
    });
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const { data: blob, isError } = useQuery({
    queryKey: ['picture', near && file.id],
    queryFn: async ({ signal }) => blobOf(file, await client.download({ attachment: file.id }, signal)),
    enabled: near,
    staleTime: 'static',
    gcTime: 5000,
  });
  return (
    <button
      ref={frame}
      type="button"
      className="picture"
      aria-label={file.name}
      title={file.name}
      onClick={() => blob && onOpen(blob)}
    >
      {isError || broken ? <ImageOff /> : blob && <BlobImage blob={blob} onError={() => setBroken(true)} />}
    </button>
  );
}

function Viewer({ file, blob, text, onClose }: Opened & { onClose: () => void }) {
  return (
    <Modal title={file.name} className="viewer" onClose={onClose}>
      {text === null ? <BlobImage blob={blob} alt={file.name} /> : <pre className="plain">{text}</pre>}
      <footer>
        {file.viewOnce ? (
          <p data-tone="warn">
            <Eye /> View once: when you close this, you cannot open it again.
          </p>
        ) : (
          <button type="button" className="button" onClick={() => save(file.name, blob)}>
            <Download /> Download · {size(file.size)}
          </button>
        )}
      </footer>
    </Modal>
  );
}
