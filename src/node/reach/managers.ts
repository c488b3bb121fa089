// What package managers have to be told in order to work in a session.

/** Downloads, which outlive a task. */
export const DOWNLOADS = '/muster/downloads';
/** What is installed "globally". Toolchains are read-only, and the home lasts for only one program. */
export const INSTALLED = '/muster/installed';

const IN_DOWNLOADS = {
  npm_config_cache: 'npm',
  COREPACK_HOME: 'corepack',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  PLAYWRIGHT_BROWSERS_PATH: 'playwright',
  PUPPETEER_CACHE_DIR: 'puppeteer',
  CYPRESS_CACHE_FOLDER: 'cypress',
  PIP_CACHE_DIR: 'pip',
  POETRY_CACHE_DIR: 'poetry',
  UV_CACHE_DIR: 'uv',
  UV_PYTHON_INSTALL_DIR: 'uv-python',
  CARGO_HOME: 'cargo',
  GOMODCACHE: 'go',
  GOCACHE: 'go-build',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget',
  COMPOSER_CACHE_DIR: 'composer',
  BUNDLE_USER_CACHE: 'bundler',
};

const IN_INSTALLED = {
  npm_config_prefix: '',
  PYTHONUSERBASE: '',
  CARGO_INSTALL_ROOT: '',
  GEM_HOME: '',
  GOBIN: '/bin',
  UV_TOOL_DIR: '/uv',
  UV_TOOL_BIN_DIR: '/bin',
};

const below = (top: string, places: Record<string, string>) =>
  Object.fromEntries(Object.entries(places).map(([name, place]) => [name, top + place]));

/** Maven's launcher splits its variable at each space, while Java's own takes quotes but is announced at each start. */
function mavenEnv(options: string, repository: string): Record<string, string> {
  const option = `-Dmaven.repo.local=${repository}`;
  if (!/[\s*?[]/.test(repository)) return { MAVEN_OPTS: `${options} ${option}` };
  return { MAVEN_OPTS: options, JAVA_TOOL_OPTIONS: `'${option.replaceAll("'", `'"'"'`)}'` };
}

/** `downloads` is where the session finds `DOWNLOADS`. `has` tells whether the project has a file of that name. */
export function managersEnv(
  proxy: string,
  downloads: string,
  has: (name: string) => boolean,
): Record<string, string> {
  const { hostname, port } = new URL(proxy);
  // Java and Yarn do not read the usual proxy variables.
  const java = ['http', 'https']
    .map((kind) => `-D${kind}.proxyHost=${hostname} -D${kind}.proxyPort=${port}`)
    .join(' ');
  const store = `${downloads}/pnpm`;
  return {
    ...below(`${downloads}/`, IN_DOWNLOADS),
    ...below(INSTALLED, IN_INSTALLED),
    // npm warns of settings that it does not know, and newer Yarns may keep their cache in the repository.
    ...(has('pnpm-lock.yaml') && { npm_config_store_dir: store, pnpm_config_store_dir: store }),
    ...(has('.yarnrc.yml')
      ? { YARN_HTTP_PROXY: proxy, YARN_HTTPS_PROXY: proxy }
      : { YARN_CACHE_FOLDER: `${downloads}/yarn` }),
    ...mavenEnv(`${java} -Daether.connector.http.useSystemProperties=true`, `${downloads}/maven`),
    GRADLE_OPTS: java,
    SBT_OPTS: java,
    NODE_USE_ENV_PROXY: '1',
    UV_LINK_MODE: 'copy',
    npm_config_update_notifier: 'false',
    MISE_TRUSTED_CONFIG_PATHS: '/',
  };
}
