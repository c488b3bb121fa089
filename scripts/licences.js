import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const PACKAGE_FOLDER = /^\/.*\/node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(?:licen[cs]e|copying|notice)/i;

/** Its `plugin` notes the libraries that end up in a bundle, and `text` gives their licences. */
export function collectLicences() {
  /** @type {Set<string>} */
  const folders = new Set();
  /** @type {import('rolldown').Plugin} */
  const plugin = {
    name: 'licences',
    renderChunk(_code, { moduleIds }) {
      for (const id of moduleIds) {
        const folder = PACKAGE_FOLDER.exec(id)?.[0];
        if (folder) folders.add(folder);
      }
    },
  };
  const text = () => [...new Set([...folders].map(licenceOf))].toSorted().join(`\n\n${'-'.repeat(80)}\n\n`);
  return { plugin, text };
}

/** @param {string} folder */
function licenceOf(folder) {
  const read = (/** @type {string} */ file) => readFileSync(path.join(folder, file), 'utf8').trim();
  /** @type {{ name: string, version: string, license?: string }} */
  const { name, version, license = 'see below' } = JSON.parse(read('package.json'));
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (entry) => entry.isFile() && LICENCE_FILE.test(entry.name),
  );
  return [`${name} ${version} (${license})`, ...files.map((file) => read(file.name))].join('\n\n');
}
