// Loaded only after a refusal, since the schemas are large.
import './without-eval.ts';
import { API } from '../../protocol/api.ts';
import type { RouteName } from '../../protocol/routes.ts';

/** What the hub's own schema finds wrong with each field, or null if that is nothing. */
export function fieldProblems(name: RouteName, input: unknown): Record<string, string> | null {
  const issues = API[name].input.safeParse(input).error?.issues;
  if (!issues) return null;
  return Object.fromEntries(issues.toReversed().map(({ path, message }) => [String(path[0]), message]));
}
