// A cloud provider's credentials sign requests or buy tokens inside the engine, so the node cannot add them.

import { existsSync } from 'node:fs';
import path from 'node:path';
import { readOnly } from '../install.ts';
import { named, readText, type SignIn, type Variables } from './sign-in.ts';

/** Its variables, and its files by the variable that names each, with their usual place in the home. */
const CLOUDS = {
  aws: {
    variables: /^AWS_/,
    files: { AWS_SHARED_CREDENTIALS_FILE: '.aws/credentials', AWS_CONFIG_FILE: '.aws/config' },
  },
  google: {
    variables: /^(GOOGLE_(API_KEY|CLOUD_\w+|VERTEX_\w+)|GCLOUD_PROJECT|VERTEX_LOCATION)$/,
    files: { GOOGLE_APPLICATION_CREDENTIALS: '.config/gcloud/application_default_credentials.json' },
  },
  azure: { variables: /^AZURE_/, files: {} },
};
export type Cloud = keyof typeof CLOUDS;

export function cloudCredentials(cloud: Cloud, env: Variables, home: string) {
  const files = Object.entries<string>(CLOUDS[cloud].files)
    .map(([variable, usual]) => [variable, path.resolve(home, env[variable] ?? usual)] as const)
    .filter(([, file]) => existsSync(file));
  return {
    sessionEnv: { ...named(env, CLOUDS[cloud].variables), ...Object.fromEntries(files) },
    mounts: files.map(([, file]) => readOnly(file)),
  };
}

const IN_FILE = /(?:secret|token|private_key)\w*"?\s*[:=]\s*"?(?!http)([^"\r\n]{16,})/gi;

/** For masking. */
export const cloudSecrets = ({ sessionEnv, mounts = [] }: Pick<SignIn, 'sessionEnv' | 'mounts'>) => [
  ...Object.values(named(sessionEnv, /SECRET|TOKEN|API_KEY/)),
  ...mounts.flatMap(({ source }) =>
    [...readText(source).matchAll(IN_FILE)].map(([, value]) => value?.trim()),
  ),
];
