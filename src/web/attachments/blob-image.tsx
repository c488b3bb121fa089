import { useCallback } from 'react';

/** The blob has an address only while this is shown. */
export function BlobImage({ blob, alt = '', onError }: { blob: Blob; alt?: string; onError?: () => void }) {
  const show = useCallback(
    (image: HTMLImageElement) => {
      const url = URL.createObjectURL(blob);
      image.setAttribute('src', url);
      return () => {
        image.removeAttribute('src');
        URL.revokeObjectURL(url);
      };
    },
    [blob],
  );
  return <img ref={show} alt={alt} onError={onError} />;
}
