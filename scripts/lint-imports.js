// An oxlint plugin that holds which folder of `src` may import which.

import path from 'node:path';

const HUB_SIDE = ['protocol', 'rules', 'machines', 'bus', 'actors', 'accounts', 'views'];
const NODE_SIDE = ['sandbox', 'engines', 'git', 'forges'];

/** @type {Record<string, string[]>} */
const MAY_IMPORT = {
  protocol: [],
  rules: ['protocol'],
  machines: ['protocol', 'rules'],
  system: [],
  programs: ['system'],
  bus: ['protocol', 'system', 'programs'],
  actors: ['protocol', 'bus', 'system'],
  accounts: ['protocol', 'machines', 'views', 'system'],
  views: ['protocol', 'rules', 'machines', 'system'],
  hub: [...HUB_SIDE, 'system', 'programs'],
  sandbox: ['system', 'programs'],
  engines: ['protocol', 'system'],
  git: ['system'],
  forges: ['protocol', 'git', 'system'],
  node: ['protocol', 'rules', 'machines', 'bus', 'client', ...NODE_SIDE, 'system', 'programs'],
  client: ['protocol', 'system'],
  web: ['protocol', 'rules', 'client'],
  bridges: ['protocol', 'rules', 'client', 'system'],
  chaos: ['protocol', 'rules', 'machines', 'bus', 'client', 'node', 'git', 'system', 'programs'],
  demo: ['protocol', 'git', 'system'],
};
const MAY_IMPORT_ANYTHING = 'cli';
const WITHOUT_NODE = ['protocol', 'rules', 'machines'];

/**
 * @param {string} root
 * @param {string} file
 * @param {string} specifier
 * @returns {string | null}
 */
function objection(root, file, specifier) {
  const folderOf = (/** @type {string} */ inside) =>
    path.relative(path.join(root, 'src'), inside).split(path.sep)[0] ?? '';
  const from = folderOf(file);
  if (from === '..' || from === MAY_IMPORT_ANYTHING) return null;
  const allowed = MAY_IMPORT[from];
  if (!allowed) return `Say in scripts/lint-imports.js what src/${from} may import.`;
  if (specifier.startsWith('node:') && WITHOUT_NODE.includes(from)) {
    return `src/${from} is pure and also runs in the browser, so it may not import ${specifier}.`;
  }
  if (!specifier.startsWith('.')) return null;
  const to = folderOf(path.resolve(path.dirname(file), specifier));
  if (to === from || allowed.includes(to) || specifier.endsWith('/package.json')) return null;
  return `src/${from} may not import ${path.posix.join('src', to)}. It may import: ${allowed.join(', ') || 'no other folder'}.`;
}

/** @typedef {{ source?: { value?: unknown } | null }} Import */

const imports = {
  /** @param {{ cwd: string, filename: string, report(problem: { node: Import, message: string }): void }} context */
  create(context) {
    const check = (/** @type {Import} */ node) => {
      const specifier = node.source?.value;
      const message = typeof specifier === 'string' && objection(context.cwd, context.filename, specifier);
      if (message) context.report({ node, message });
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
      TSImportType: check,
    };
  },
};

export default { meta: { name: 'muster' }, rules: { imports } };
