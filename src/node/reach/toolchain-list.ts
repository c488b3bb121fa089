// Where installers put programs. Paths may have a `*` for any one name, and `~` is the owner's home.

export interface Toolchain {
  /** The variable by which the owner can move it. */
  variable?: string;
  /** Its usual places. The first that exists counts. */
  places: string[];
  /** All that a session sees of it. */
  parts: string[];
  /** Its installed versions, in which `CREDENTIALS` are left out. */
  installs?: string;
  /** Further files that are left out. */
  omits?: string;
  /** What goes on the PATH if the node's own has nothing of it, as under a service manager. */
  programs?: string[];
  /** The variables that tell its programs where it is, with the part that each names. */
  tells?: Record<string, string>;
  /** The folder of its versions of Node, and the programs' folder in each. */
  nodes?: [folder: string, programs: string];
}

/** Settings that lie inside an installation, and can hold a registry's password. */
export const CREDENTIALS = `etc/npmrc etc/yarnrc etc/gemrc .npmrc pip.conf uv-receipt.toml pipx_metadata.json
  conf/settings.xml conf/settings-security.xml gradle.properties init.d .condarc conda-meta etc/conda`.split(
  /\s+/,
);

/** The family of pyenv. */
const shimmed = (name: string): Toolchain => ({
  variable: `${name.toUpperCase()}_ROOT`,
  places: [`~/.${name}`],
  parts: ['bin', 'libexec', 'shims', 'versions', 'version', 'plugins', `${name}.d`],
  installs: 'versions/*',
  // This hook would fail each `pip install`, since it cannot write new shims.
  omits: `${name}.d/exec/pip-rehash.bash`,
  programs: ['shims', 'bin'],
  tells: { [`${name.toUpperCase()}_ROOT`]: '' },
});

const onlyBin = (variable: string, place: string): Toolchain => ({
  variable,
  places: [place],
  parts: ['bin'],
  programs: ['bin'],
});

export const TOOLCHAINS: Toolchain[] = [
  {
    variable: 'NVM_DIR',
    places: ['~/.nvm', '~/.config/nvm'],
    parts: ['versions'],
    installs: 'versions/node/*',
    programs: ['versions/node/*/bin'],
    nodes: ['versions/node', 'bin'],
  },
  {
    variable: 'FNM_DIR',
    places: ['~/.local/share/fnm', '~/.fnm', '~/Library/Application Support/fnm'],
    parts: ['node-versions'],
    installs: 'node-versions/*/installation',
    programs: ['aliases/default/bin'],
    nodes: ['node-versions', 'installation/bin'],
  },
  {
    variable: 'VOLTA_HOME',
    places: ['~/.volta'],
    parts: ['bin', 'tools', 'layout.*'],
    installs: 'tools/image/node/*',
    programs: ['bin'],
    tells: { VOLTA_HOME: '' },
  },
  ...['pyenv', 'rbenv', 'nodenv', 'goenv'].map(shimmed),
  {
    variable: 'ASDF_DATA_DIR',
    places: ['~/.asdf'],
    parts: ['bin', 'lib', 'libexec', 'shims', 'installs', 'plugins', 'defaults', 'version.txt'],
    installs: 'installs/*/*',
    programs: ['shims', 'bin'],
    tells: { ASDF_DATA_DIR: '' },
  },
  {
    variable: 'MISE_DATA_DIR',
    places: ['~/.local/share/mise'],
    parts: ['installs', 'shims', 'plugins'],
    installs: 'installs/*/*',
    programs: ['shims'],
    tells: { MISE_DATA_DIR: '' },
  },
  {
    variable: 'UV_PYTHON_INSTALL_DIR',
    places: ['~/.local/share/uv/python'],
    parts: [''],
    installs: '*',
    tells: { UV_PYTHON_INSTALL_DIR: '' },
  },
  { variable: 'UV_TOOL_DIR', places: ['~/.local/share/uv/tools'], parts: [''], installs: '*' },
  {
    variable: 'PIPX_HOME',
    places: ['~/.local/share/pipx', '~/.local/pipx'],
    parts: ['venvs', 'shared'],
    installs: 'venvs/*',
  },
  { variable: 'POETRY_HOME', places: ['~/.local/share/pypoetry'], parts: ['venv'], installs: '*' },
  {
    variable: 'MAMBA_ROOT_PREFIX',
    places: ['~/miniforge3', '~/miniconda3', '~/anaconda3', '~/micromamba', '/opt/conda'],
    parts: ['bin', 'condabin', 'lib', 'libexec', 'include', 'share', 'ssl', 'envs'],
    installs: 'envs/*',
  },
  onlyBin('CARGO_HOME', '~/.cargo'),
  {
    variable: 'RUSTUP_HOME',
    places: ['~/.rustup'],
    parts: ['toolchains', 'settings.toml'],
    tells: { RUSTUP_HOME: '' },
  },
  {
    variable: 'GOROOT',
    places: ['/usr/local/go', '~/.local/go', '~/sdk/go*'],
    parts: ['bin', 'pkg', 'src', 'lib', 'misc', 'go.env', 'VERSION'],
    programs: ['bin'],
  },
  onlyBin('GOPATH', '~/go'),
  {
    variable: 'SDKMAN_DIR',
    places: ['~/.sdkman'],
    parts: ['candidates'],
    installs: 'candidates/*/*',
    programs: ['candidates/*/current/bin'],
    tells: { JAVA_HOME: 'candidates/java/current' },
  },
  {
    variable: 'JAVA_HOME',
    places: [],
    parts: ['bin', 'lib', 'conf', 'include', 'jmods', 'jre', 'release'],
    programs: ['bin'],
    tells: { JAVA_HOME: '' },
  },
  {
    variable: 'ANDROID_HOME',
    places: ['~/Android/Sdk', '~/Library/Android/sdk'],
    parts: ['build-tools', 'cmake', 'cmdline-tools', 'licenses', 'ndk', 'platform-tools', 'platforms'],
    tells: { ANDROID_HOME: '' },
  },
  {
    variable: 'DOTNET_ROOT',
    places: ['~/.dotnet'],
    parts: ['dotnet', 'host', 'packs', 'sdk', 'sdk-manifests', 'shared', 'templates'],
  },
  onlyBin('BUN_INSTALL', '~/.bun'),
  onlyBin('DENO_INSTALL', '~/.deno'),
  {
    variable: 'PNPM_HOME',
    places: ['~/.local/share/pnpm', '~/Library/pnpm'],
    parts: ['pnpm', 'pnpx', 'bin', 'global', '.tools', 'nodejs'],
    programs: [''],
  },
  {
    variable: 'HOMEBREW_PREFIX',
    places: ['/opt/homebrew', '/home/linuxbrew/.linuxbrew', '~/.linuxbrew'],
    parts:
      `bin sbin lib libexec include share opt Cellar Frameworks etc/ca-certificates etc/openssl@*/cert.pem
      etc/openssl@*/openssl.cnf`.split(/\s+/),
    installs: 'Cellar/maven/*/libexec',
    omits: 'Cellar/pyenv/*/pyenv.d/exec/pip-rehash.bash',
    programs: ['bin', 'sbin'],
  },
  // The rest of this folder is the owner's own scripts.
  { places: ['~/.local/bin'], parts: ['uv', 'uvx', 'mise', 'asdf', 'micromamba'], programs: [''] },
];
