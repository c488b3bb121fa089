import { quoted } from './quote.ts';
import { type Config, type Git, records, run } from './run.ts';

/** The configuration that holds in a place, in git's order, or that of the given source. */
export async function readConfig(git: Git, ...source: string[]): Promise<Config> {
  return records(await run(git, ['config', '--list', '-z', ...source]), '\0').map((entry) => {
    const end = entry.indexOf('\n');
    return end < 0 ? [entry, 'true'] : [entry.slice(0, end), entry.slice(end + 1)];
  });
}

export const valueOf = (config: Config, key: string): string | undefined =>
  config.findLast(([name]) => name === key)?.[1];

/** The names in keys such as `remote.NAME.url`, each with its value. */
export function subsections(config: Config, section: string, key: string): Config {
  return config
    .filter(([name]) => name.startsWith(`${section}.`) && name.endsWith(`.${key}`))
    .map(([name, value]) => [name.slice(section.length + 1, -key.length - 1), value]);
}

/** The text of a configuration file. */
export function configFile(config: Config): string {
  const entries = config.map(([key, value]) => {
    const [section, ...middle] = key.split('.');
    const name = middle.pop();
    const subsection = middle.length > 0 ? ` ${quoted(middle.join('.'))}` : '';
    return `[${section}${subsection}]\n\t${name} = ${quoted(value)}\n`;
  });
  return entries.join('');
}
