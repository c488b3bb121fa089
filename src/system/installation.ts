import { createRequire } from 'node:module';
import path from 'node:path';

const root = path.dirname(createRequire(import.meta.url).resolve('muster/package.json'));

/** A file that the build puts into `dist`, wherever Muster is installed. */
export const builtFile = (name: string): string => path.join(root, 'dist', name);
