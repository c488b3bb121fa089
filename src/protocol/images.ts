// Apart from the schemas, so that a page can use it without loading zod.

/** The pictures that browsers and models take, and that can hold no script. */
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;
export const imageTypeOf = ({ mediaType }: { mediaType: string | null }) =>
  IMAGE_TYPES.find((type) => type === mediaType);
