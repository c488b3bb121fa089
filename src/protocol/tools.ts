/** The tools that a node detects, and that a project or a session can ask for. */
export const TOOL_NAMES = ['ios-simulator', 'browser', 'blender', 'docker', 'ffmpeg'] as const;
export type KnownTool = (typeof TOOL_NAMES)[number];
