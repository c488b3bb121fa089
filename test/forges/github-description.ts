// GitHub's published API description, as a judge of requests and replies.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const tools = createRequire(new URL('../tools/', import.meta.url));
const Ajv = tools('ajv');
const file = new URL('../tools/node_modules/@octokit/openapi/generated/api.github.com.json', import.meta.url);

const published = JSON.parse(readFileSync(file, 'utf8'));

/** Gives a part of the description as JSON Schema, which has no `nullable`. Most parts are never asked for. */
const parts = new Map();
function partAt(...keys: string[]) {
  const [name, part] = [keys.join(' '), keys.reduce((at, key) => at?.[key], published)];
  if (part && !parts.has(name)) parts.set(name, JSON.parse(JSON.stringify(part), withoutNullable));
  return parts.get(name);
}

function withoutNullable(key: string, value: any) {
  if (key === 'examples') return undefined;
  if (value?.nullable !== true) return value;
  const { nullable: _, ...schema } = value;
  return { anyOf: [{ type: 'null' }, schema] };
}

const ajv = new Ajv({
  strict: false,
  validateFormats: false,
  validateSchema: false,
  inlineRefs: false,
  code: { optimize: false },
});

const resolve = (node: any): any => (node?.$ref ? resolve(partAt(...node.$ref.split('/').slice(1))) : node);

const added = new Set();
/** The schema with plain names as its references, each of which `ajv` then knows. */
function rebased(schema: unknown) {
  const text = JSON.stringify(schema).replaceAll(/#\/components\/schemas\/([^"]+)/g, (_, name) => {
    if (!added.has(name) && added.add(name))
      ajv.addSchema(rebased(partAt('components', 'schemas', name)), name);
    return name;
  });
  return JSON.parse(text);
}

const validators = new Map();
function faultsOf(schema: unknown, value: unknown): string {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(rebased(schema)));
  const validate = validators.get(schema);
  return validate(value) ? '' : ajv.errorsText(validate.errors);
}

/** The value, with a blank for every required field that it leaves out. Throws for a field that GitHub lacks. */
function filled(reference: any, value: any): any {
  const schema = resolve(reference);
  if (value === null) return null;
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) {
    let failure = new Error(`${JSON.stringify(value)} fits no choice`);
    for (const choice of choices) {
      try {
        const candidate = filled(choice, value);
        if (!faultsOf(choice, candidate)) return candidate;
      } catch (error) {
        failure = error as Error;
      }
    }
    throw failure;
  }
  if (schema.type === 'array') return (value ?? []).map((item: unknown) => filled(schema.items, item));
  if (schema.properties || schema.allOf) {
    const all = (schema.allOf ?? [schema]).map(resolve);
    const properties = Object.assign({}, ...all.map((part: any) => part.properties));
    const names = [...all.flatMap((part: any) => part.required ?? []), ...Object.keys(value ?? {})];
    return Object.fromEntries(
      names.map((name) => {
        if (!properties[name]) throw new Error(`there is no field ${name}`);
        return [name, filled(properties[name], value?.[name])];
      }),
    );
  }
  const blanks: Record<string, unknown> = { string: '', integer: 0, number: 0, boolean: false, object: {} };
  return value ?? schema.enum?.[0] ?? blanks[schema.type] ?? null;
}

/** Any route may give these, so the description leaves most of them out. */
const GENERAL = [301, 304, 401, 403, 404, 429, 500, 502];

/** Throws for a route that GitHub lacks. Each check throws for what the description does not allow. */
export function operation(method: string, template: string) {
  const described = partAt('paths', template, method.toLowerCase());
  if (!described) throw new Error(`GitHub has no ${method} ${template}`);
  const insist = (schema: unknown, value: unknown) => {
    const faults = faultsOf(schema, value);
    if (faults) throw new Error(faults);
  };
  return {
    checkRequest(values: [string, string][], body: unknown) {
      const parameters = (described.parameters ?? []).map(resolve);
      for (const [name, text] of values) {
        const schema = parameters.find((parameter: any) => parameter.name === name)?.schema;
        if (!schema) throw new Error(`there is no parameter ${name}`);
        insist(schema, resolve(schema).type === 'integer' ? Number(text) : text);
      }
      const schema = described.requestBody?.content['application/json'].schema;
      if (!schema && body !== undefined) throw new Error('it takes no body');
      if (!schema) return;
      insist(schema, body);
      filled(schema, body);
    },

    /** The whole reply, of which the caller gives what matters. */
    reply(status: number, body: unknown) {
      const response = resolve(described.responses[status]);
      if (!response && !GENERAL.includes(status)) throw new Error(`it never answers ${status}`);
      if (body === undefined) return undefined;
      const schema =
        response?.content?.['application/json']?.schema ?? partAt('components', 'schemas', 'basic-error');
      const whole = filled(schema, body);
      insist(schema, whole);
      return whole;
    },
  };
}
