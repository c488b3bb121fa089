import { boundedMap, trackTools, type Emit } from '../session.ts';
import type { PlanChange, Result, StreamEvent, ToolUse } from './messages.ts';

const SUBJECTS = ['command', 'pattern', 'file_path', 'notebook_path', 'subject', 'description', 'text'];
const NO_TOKENS = { inputTokens: 0, outputTokens: 0 };

/** Turns what Claude Code does during a turn into activity, plan steps and usage. */
export function trackProgress(emit: Emit) {
  const tools = trackTools(emit);
  const plan = boundedMap();
  let promptTokens = 0;
  /** Tokens are reported as each message ends, so a turn that is stopped or crashes still counts. */
  let reported = NO_TOKENS;

  return {
    streamed(event: StreamEvent) {
      if (event.type === 'message_start') {
        promptTokens = event.message.usage.inputTokens;
      } else if (event.type === 'message_delta') {
        const { outputTokens } = event.usage;
        const tokens = { inputTokens: Math.max(promptTokens, event.usage.inputTokens), outputTokens };
        reported = addTokens(reported, tokens);
        emit({ type: 'usage', usage: { ...tokens, costUsd: null } });
      } else {
        const { text, thinking } = event.delta;
        if (text) emit({ type: 'activity', activity: { kind: 'text', text } });
        if (thinking) emit({ type: 'activity', activity: { kind: 'thinking', text: thinking } });
      }
    },

    toolStarted({ id, name, input }: ToolUse) {
      const subject = SUBJECTS.map((field) => input[field]).find((value) => typeof value === 'string');
      tools.started(id, `${name.replace('mcp__muster__', '')} ${subject ?? ''}`);
    },

    toolEnded(id: string, { task, taskId = '', statusChange }: PlanChange) {
      tools.ended(id);
      if (task) plan.set(task.id, task.subject);
      const text = plan.get(taskId);
      if (text && statusChange?.to === 'completed') emit({ type: 'step-done', text });
    },

    turnEnded(result: Result) {
      tools.endAll();
      const models =
        result.model_usage_since_last_result && Object.values(result.model_usage_since_last_result);
      const total = models?.reduce(addTokens, NO_TOKENS) ?? result.usage;
      const costs = (models ?? []).flatMap(({ costUsd }) => costUsd ?? []);
      const usage = {
        inputTokens: Math.max(0, total.inputTokens - reported.inputTokens),
        outputTokens: Math.max(0, total.outputTokens - reported.outputTokens),
        costUsd: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : null,
      };
      reported = NO_TOKENS;
      if (usage.inputTokens || usage.outputTokens || usage.costUsd) emit({ type: 'usage', usage });
    },
  };
}

const addTokens = (sum: typeof NO_TOKENS, more: typeof NO_TOKENS) => ({
  inputTokens: sum.inputTokens + more.inputTokens,
  outputTokens: sum.outputTokens + more.outputTokens,
});
